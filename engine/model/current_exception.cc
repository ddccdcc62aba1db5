#include "engine/model/current_exception.h"

#include <exception>
#include <new>
#include <string>

namespace manyrun {

Diagnostic DescribeCurrentException() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return {.message = "out of memory"};
  } catch (const std::exception& exception) {
    return {.message = std::string("uncaught exception: ") + exception.what()};
  } catch (...) {
    return {.message = "uncaught exception"};
  }
}

}  // namespace manyrun
