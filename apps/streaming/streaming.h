#pragma once

namespace mrlocal::streaming {

// mrlocal streaming
int main(int argc, char** argv);

}  // namespace mrlocal::streaming
