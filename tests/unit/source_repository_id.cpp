#include "catch.hpp"
#include "patchset/core/source/revision.hpp"

using patchset::source::RepositoryId;

TEST_CASE("the spellings of a remote repository have one id") {
  const RepositoryId id = RepositoryId::of_url("https://github.com/team/lib.git");
  for (const char* url :
       {"git@github.com:Team/Lib", "ssh://git@GitHub.com:22/team/lib.git/", "https://me:pw@github.com:443/team/lib"})
    CHECK(RepositoryId::of_url(url).is_same_as(id));
  for (const char* url : {"https://github.com:8443/team/lib", "https://github.com/team/lib2", "ext::x", ""})
    CHECK_FALSE(RepositoryId::of_url(url).is_same_as(id));
}

TEST_CASE("the case of a path counts on an unknown host, and a malformed URL is no repository") {
  CHECK_FALSE(RepositoryId::of_url("https://example.com/A").is_same_as(RepositoryId::of_url("https://example.com/a")));
  CHECK_FALSE(RepositoryId::of_url("ext::x").is_same_as(RepositoryId::of_url("ext::x")));
}

TEST_CASE("a fork, and a URL with a variable, have the repository's name") {
  for (const char* url : {"https://example.com/fork/Lib.git/", "git@example.com:lib", "${SERVER}/team/lib.git", "lib"})
    CHECK(RepositoryId::name_in(url) == "lib");
}
