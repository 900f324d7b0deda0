"""Typing, pasting and the keys that signal, on the serial port and the PS/2 keyboard."""
import json
import socket
import tempfile
from pathlib import Path

from unix import Shell, guest, output

UP, DOWN, RIGHT, LEFT, HOME, END, DELETE = (
    "\x1b[A", "\x1b[B", "\x1bOC", "\x1b[D", "\x1b[1~", "\x1b[F", "\x1b[3~")


def as_shown(text):
    """A line as a terminal shows it after its backspaces."""
    cells, column = [], 0
    for character in text:
        if character == "\b":
            column -= 1
        else:
            cells[column:column + 1] = character
            column += 1
    return "".join(cells).rstrip()


def test_line_editing_and_history():
    with Shell() as shell:
        assert "poweroff" in shell.text
        for keys, line in [
            ("echo abx\x7fc\bd", "echo abd"),
            ("junk\x15echo one two\x17three", "echo one three"),
            (f"cho bd{LEFT}c{HOME}e{END}e", "echo bcde"),
            (f"echo xaxb{LEFT * 4}{DELETE}{RIGHT}\x04\x05 cut{LEFT * 4}\x0b", "echo ab"),
            (f"echo naïvé\x7fe{LEFT * 3}\x7f\x1b[15~\x1b[1;5Ca", "echo nïave"),
            (UP * 3, "echo bcde"),
            (f"echo draft{UP}{UP}{DOWN}{DOWN}{DOWN}!", "echo draft!"),
            (UP * 50, "echo abd"),
        ]:
            shell.send(keys + "\r")
            assert as_shown(shell.expect("\n")) == line
            assert shell.prompt() == [line[5:]]

        shell.send("for i in 1 2\rdo echo $i; done\r")
        assert shell.prompt()[1:] == ["> do echo $i; done", "1", "2"]
        assert "syntax error" in shell.enter("echo )")[0]
        assert shell.enter("echo $?") == ["2"]

        shell.send("cd /tmp\r\x04")  # init starts another shell
        shell.expect("to quit")
        shell.prompt()
        assert shell.enter("pwd") == ["/"]
        shell.send("poweroff\r")
        assert shell.wait() == 0


def test_programs_read_edited_lines_and_paste_is_not_dropped():
    with Shell() as shell:
        # All at once, so each part has to be treated as its reader wants.
        shell.send("cat > f\rgone\x15abx\x7fc\rno end\x04\x04cat f; echo\r")
        shell.expect(r"^abc\nno end\n")
        shell.prompt()
        shell.send("".join(f"n={n}; echo line $n >> g\r\n" for n in range(60)) + "wc g\r")
        shell.expect(r"^60 120 470 g\n")
        shell.send("read_one\r#echo left over\r")
        shell.expect(r"^left over\n")


def test_ctrl_c_is_not_lost_on_a_job_that_is_ending():
    """The job's exit and the shell's return to the console are a good part of this loop."""
    with Shell() as shell:
        for _ in range(200):
            shell.send("echo started; while true; do true; done\r")
            shell.expect("^started\n")
            shell.send("\x03")
            shell.prompt()


def test_keys_that_signal():
    with Shell() as shell:
        background = shell.enter("sleep 1000 &")[0].strip("[]")
        shell.enter("cat &")  # it must not get what is typed
        for line in ["sleep 1000; echo never", "yes | cat > /dev/null", "while :; do :; done",
                     "wait", "echo $(cat) never", "while true; do true; done"]:
            shell.send(line + "\r")
            shell.expect("\n")
            shell.send("\x03")
            assert "never" not in "".join(shell.prompt())
            assert shell.enter("echo $?") == ["130"]

        shell.send("echo 'dropped\rhalf a line")
        shell.expect("half a line")
        shell.send("\x03echo kept\r")
        shell.expect(r"^kept\n")
        shell.prompt()

        shell.send("\x10")
        shell.expect(rf"^ +{background} +2 +sleep +waits for the timer\n")
        shell.send("cd /tmp; stubborn\r")
        shell.expect("dug in\n")
        shell.send("\x03\x1c")
        shell.prompt()
        assert shell.enter("pwd") == ["/tmp"]


def test_ps2_keyboard():
    keys = ("e c h o spc apostrophe shift-a b caps_lock c shift-d caps_lock shift-1 x backspace "
            "kp_7 apostrophe left left minus ret up home delete shift-3 ret "
            "c a t ret").split()
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as monitor:
        path = Path(folder, "qmp")
        with Shell(qemu_arg=["-qmp", f"unix:{path},server=on,wait=off"]) as shell:
            monitor.connect(str(path))
            replies = monitor.makefile()

            def execute(command, **arguments):
                monitor.sendall(json.dumps({"execute": command, "arguments": arguments}).encode())
                while "return" not in (reply := json.loads(replies.readline())):
                    assert "error" not in reply

            def press(key):
                execute("send-key", keys=[{"type": "qcode", "data": k} for k in key.split("-")],
                        **{"hold-time": 1})

            execute("qmp_capabilities")
            for key in keys:
                press(key)
                if "caps_lock" not in key:  # the keyboard holds few codes, so wait for the echo
                    shell.position = len(shell.text)
                    shell.expect(r"(?s).")
            shell.position = 0
            shell.expect(r"^AbCd!-7\n\$ ")
            assert as_shown(shell.expect("\n")) == "#cho 'AbCd!-7'"
            shell.expect("cat\n")
            press("ctrl-c")
            shell.expect(r"\^C\n\$ ")


def test_piped_input_ends_for_every_reader():
    assert output(guest("cat; cat; wc").ok()) == "0 0 0\n"
    assert output(guest("sh", input="\ufeffecho a\r\nread x\nb\necho $x").ok()) == "a\nb\n"


def test_piped_input_is_data_and_not_keys():
    data = bytes(range(256)) + b"\xff\xff\x04\r\n\xff"
    assert output(guest("wc -c; wc -c", input=data, icount=True).ok()) == f"{len(data)}\n0\n"


def test_input_longer_than_every_buffer_arrives_whole():
    text = "".join(f"{n}\n" for n in range(1, 15001))  # more than the queue holds
    result = guest("sleep 3; cat > f; seq 15000 > g; head -n 15000 f | cmp - g && tail -n 1 f | wc",
                   input=text + "x" * 5000 + "\n")
    assert output(result.ok()) == "1 1 5001\n"
