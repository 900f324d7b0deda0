// ramdisk.c: the image that the boot loader put in memory, as a disk. It needs no lock.
#include "boot/multiboot.h"
#include "kernel/dev/block.h"
#include "lib/string.h"

static int
ramdisk_transfer(bool write, uint32_t sector, void *const pieces[], int count, uint32_t size)
{
  char *at = boot_info.module + sector * SECTOR_SIZE;
  for(int i = 0; i < count; i++, at += size)
    memcpy(write ? at : pieces[i], write ? pieces[i] : at, size);
  return 0;
}

static int
ramdisk_flush(void)
{
  return 0;
}

struct disk *
ramdisk_open(void)
{
  static struct disk disk = { .transfer = ramdisk_transfer, .flush = ramdisk_flush };
  disk.memory = boot_info.module;
  disk.sectors = boot_info.module_size / SECTOR_SIZE;
  return disk.memory ? &disk : NULL;
}
