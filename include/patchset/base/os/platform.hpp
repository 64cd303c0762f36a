// Holds the calls that differ between Linux and macOS. No other folder names either system.
#pragma once

#include <string>

#include "patchset/base/os/files.hpp"

namespace patchset::os {

/// A child inherits neither end unless it is given one. Both are closed, with `errno` set, if there is no pipe to be
/// had.
struct PipeEnds {
  PipeEnds();
  Descriptor reader;
  Descriptor writer;
};

/// Gives an empty file that has no name, or a closed descriptor with `errno` set.
[[nodiscard]] Descriptor nameless_file();

/// Gives a local stream socket.
[[nodiscard]] Descriptor local_socket();

/// Waits for the next caller of a listening socket. Gives a closed descriptor once the writing end of `stop` is closed.
[[nodiscard]] Descriptor next_caller(const Descriptor& listener, const Descriptor& stop);

/// Gives `copy` this mode, and the extended attributes and access control list of `original`. Says whether all of
/// that worked.
[[nodiscard]] bool copy_attributes(const std::string& original, const std::string& copy, unsigned mode);

/// Raises the limit on open files as far as the system lets it.
void allow_many_open_files();

/// Gives the name of the program that started this one, which is empty if the system will not say.
[[nodiscard]] std::string parent_program();

/// On Linux, the calling thread and what it starts get no internet socket from now on. It is no sandbox: it stops a
/// program that would fetch something in the usual way. Elsewhere it does nothing.
void deny_internet_sockets();

}  // namespace patchset::os
