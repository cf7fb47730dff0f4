// Stand-ins for the hadoop, mapred and hdfs commands. Each is a program's main function.

#pragma once

namespace mrlocal::hadoop {

// Goes by argv[0], which is hadoop, mapred or hdfs. `run_job` runs the mrlocal job in its argv[0],
// or returns -1 if there is none.
int main(int argc, char** argv, int (*run_job)(int argc, char** argv));

// hadoop fs. argv[1] is the command, such as -ls.
int fs_shell(int argc, char** argv);

// mrlocal hadoop-env
int print_environment(int argc, char** argv);

}  // namespace mrlocal::hadoop
