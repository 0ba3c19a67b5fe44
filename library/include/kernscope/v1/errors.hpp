#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace kernscope::v1 {

/// A fault in a kernel. One stands for all repeats of its kind at its place.
struct Finding {
  std::string kind;      ///< As in reports, such as "out-of-bounds".
  bool is_error = true;  ///< Or else a warning.
  std::string message;
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string kernel;
  std::uint64_t count = 1;
  std::optional<std::array<std::uint64_t, 3>> work_item;
  std::string text;  ///< All of it as the command line prints it, with the source line.
};

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A back end is missing or has failed.
class BackendError : public Error {
 public:
  using Error::Error;
};

/// A kernel ran, and the checks found at least one error in it.
class FindingsError : public Error {
 public:
  explicit FindingsError(std::vector<Finding> findings);
  [[nodiscard]] const std::vector<Finding>& findings() const { return *findings_; }

 private:
  std::shared_ptr<const std::vector<Finding>> findings_;
};

/// The caller's mistake, or a request for something unsupported.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The message holds the compiler's log, after the numbered source if that is in no file.
class CompileError : public InputError {
 public:
  using InputError::InputError;
};

/// An array or a queue of another back end.
class WrongBackendError : public InputError {
 public:
  using InputError::InputError;
};

/// A launch that cannot start.
class LaunchError : public InputError {
 public:
  using InputError::InputError;
};

class UnknownArgumentError : public LaunchError {
 public:
  using LaunchError::LaunchError;
};

/// Too many arguments, or two for one parameter.
class ArgumentCountError : public LaunchError {
 public:
  using LaunchError::LaunchError;
};

class MissingArgumentError : public ArgumentCountError {
 public:
  using ArgumentCountError::ArgumentCountError;
};

/// The wrong kind of argument, the wrong element type, or a number that does not fit.
class ArgumentTypeError : public LaunchError {
 public:
  using LaunchError::LaunchError;
};

class MemoryOrderError : public LaunchError {
 public:
  using LaunchError::LaunchError;
};

/// Host memory was passed in a call, where it could never show the results.
class HostArrayError : public LaunchError {
 public:
  using LaunchError::LaunchError;
};

/// The global size is missing, a size is 0, or the sizes have different ranks.
class SizeError : public LaunchError {
 public:
  using LaunchError::LaunchError;
};

/// The sizes or the memory do not suit the kernel or the device.
class LimitError : public LaunchError {
 public:
  using LaunchError::LaunchError;
};

}  // namespace kernscope::v1
