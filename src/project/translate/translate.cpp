#include "patchset/project/translate/translate.hpp"
