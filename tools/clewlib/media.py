"""What the machine boots from and mounts: the kernel's command line, the ISO and the disk."""
import os
import re
from pathlib import Path
from urllib.parse import quote

from clewlib import ROOT, ClewError, note, programs
from clewlib.build import Images

MAX_COMMAND_LINE = 32000  # the kernel keeps 32 KiB, and QEMU puts a file name in front
DISK_SIZE = "2G"  # the file is sparse
DISK_FORMAT = ["-t", "ext3", "-b", "4096", "-N", "65536", "-J", "size=16"]


def command_line(words: dict[str, str], extra: list[str]) -> str:
    """Words are KEY=VALUE with the value percent-encoded. extra holds --boot's arguments."""
    def encode(text: str, safe: str) -> str:
        return quote(os.fsencode(text), safe="/,:+@" + safe)
    line = " ".join([*(f"{key}={encode(value, '')}" for key, value in words.items()),
                     *(encode(word, "=%") for argument in extra for word in argument.split())])
    if len(line) > MAX_COMMAND_LINE:
        raise ClewError(f"the kernel's command line would take {len(line):,} bytes once encoded, "
                        f"and the limit is {MAX_COMMAND_LINE:,}; put a long script in a --with "
                        "folder's files/")
    return line


def make_iso(images: Images, line: str, iso: Path) -> None:
    """Write an ISO on which GRUB boots the images with this command line."""
    # GRUB's parser gives up on a word of 8 KiB, so the line is put together from pieces.
    config = "".join(f'set arguments="${{arguments}}{piece}"\n'
                     for piece in re.findall(".{1,4000}", line))
    config += (ROOT / "boot/grub.cfg").read_text()
    contents = iso.with_name("iso")
    (contents / "boot/grub").mkdir(parents=True)
    (contents / "boot/grub/grub.cfg").write_text(config)
    for name in ["kernel.elf", "root.img"] if images.has_root else ["kernel.elf"]:
        os.link(images.folder / name, contents / "boot" / name)
    programs.find("xorriso")
    programs.run_quietly(ROOT / "tools/mkiso", contents, iso)


def ensure_disk(disk: Path) -> None:
    """Make the disk if it is missing. It appears whole or not at all."""
    if disk.is_dir():
        raise ClewError(f"--disk {disk}: that is a folder, not a disk image")
    if disk.exists():
        return
    if not disk.parent.is_dir():
        raise ClewError(f"--disk {disk}: there is no folder {disk.parent}")
    draft = disk.absolute().with_name(f".clew-disk-{os.getpid()}")
    try:
        draft.touch()
        programs.run_quietly(programs.find("mke2fs"), "-q", "-F", *DISK_FORMAT, draft, DISK_SIZE)
        if not disk.exists():
            draft.rename(disk.resolve())
            note(f"made the disk {disk}")
    finally:
        draft.unlink(missing_ok=True)
