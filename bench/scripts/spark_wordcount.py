"""Word count with Spark's DataFrames, for text whose only gaps are spaces. Arguments: IN OUT."""

import sys

from pyspark.sql import SparkSession, functions

spark = SparkSession.builder.config("spark.sql.shuffle.partitions", 2).getOrCreate()
words = spark.read.text(sys.argv[1]).select(
    functions.explode(functions.split("value", " ")).alias("w")
)
counts = words.where("w != ''").groupBy("w").count().repartition(1).sortWithinPartitions("w")
counts.select(functions.concat_ws("\t", "w", "count")).write.text(sys.argv[2])
