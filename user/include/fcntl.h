// fcntl.h: open() and its flags.
#pragma once

#include <unistd.h>

#define O_CREAT O_CREATE
