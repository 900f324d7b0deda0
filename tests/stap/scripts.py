"""Seeded random scripts, each with the same program in Python to say what it must print."""
import random
import re

NUMBERS = [0, 1, 2, 3, 7, 63, 64, 255, 2**31 - 1, 2**31, 2**32, 2**63 - 1, 2**63, 2**64 - 1]
STRINGS = ["", "a", "b", "ab", "zebra", "x" * 100]
# Loosest first, as in the language.
LEVELS = [["||"], ["&&"], ["|"], ["^"], ["&"], ["==", "!=", "<", "<=", ">", ">="], ["<<", ">>"],
          ["+", "-"], ["*", "/", "%"]]
COMPARISON = 5
GLOBALS = "global g, h = 5, gs = \"s\", a[5], w%[3], st\n"


class Failure(Exception):
    pass


def signed(n):
    return (n + 2**63) % 2**64 - 2**63


def operate(op, a, b):
    if op in "/%":
        if b == 0:
            raise Failure("division by 0")
        quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
        return signed(quotient if op == "/" else a - quotient * b)
    if op == ".":
        return (a + b)[:255]
    result = eval(f"a {op} b", {"a": a, "b": b & 63 if op in ("<<", ">>") else b})
    return signed(int(result))


class Machine:
    def __init__(self):
        self.values = {"x": 0, "y": 0, "g": 0, "h": 5, "s": "", "gs": "s"}
        self.arrays = {"a": {}, "w": {}}
        self.samples = []
        self.output = ""

    def store(self, name, key, value):
        array = self.arrays[name]
        if key not in array and name == "a" and len(array) == 5:
            raise Failure("Array overflow, check size limit (5)")
        if key not in array and name == "w" and len(array) == 3:
            del array[next(iter(array))]
        array[key] = value
        return value


class Generator:
    """Each method returns a piece of script and a function that does the same to a Machine.
    An expression also has its level, so that it gets only the parentheses that it needs."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.loops = 0

    def operand(self, depth, level):
        text, run, own = self.number(depth)
        return text if own >= level else f"({text})", run

    def key(self, depth):
        text, run = self.operand(depth, len(LEVELS))
        return f"{text} & 7", lambda m: run(m) & 7

    def binary(self, depth):
        level = self.random.randrange(len(LEVELS))
        op = self.pick(LEVELS[level])
        (left, a), (right, b) = self.operand(depth, level), self.operand(depth, level + 1)
        logic = {"&&": lambda m: int(bool(a(m) and b(m))), "||": lambda m: int(bool(a(m) or b(m)))}
        return f"{left} {op} {right}", logic.get(op, lambda m: operate(op, a(m), b(m))), level

    def assignment(self, depth):
        op = self.pick(["", "", "+", "-", "*", "^", "|", "&", ">>", "%"])
        name = self.pick("xyghaw")
        index, key = self.key(depth)
        text, value = self.operand(depth, -1)

        def run(m):
            k = key(m) if name in "aw" else None
            new = value(m)
            old = m.values[name] if k is None else m.arrays[name].get(k, 0)
            new = operate(op, old, new) if op else new
            if k is None:
                m.values[name] = new
            return new if k is None else m.store(name, k, new)
        return f"{name}[{index}] {op}= {text}" if name in "aw" else f"{name} {op}= {text}", run, -1

    def increment(self, _):
        name, op, before = self.pick("xyg"), self.pick("+-"), self.pick([True, False])

        def run(m):
            old = m.values[name]
            m.values[name] = operate(op, old, 1)
            return m.values[name] if before else old
        return f"{op * 2}{name}" if before else f"{name}{op * 2}", run, -1

    def unary(self, depth):
        op = self.pick("-~!")
        text, a = self.operand(depth, len(LEVELS))
        apply = {"-": lambda n: signed(-n), "~": lambda n: ~n, "!": lambda n: int(not n)}[op]
        return f"{op} {text}", lambda m: apply(a(m)), len(LEVELS)

    def choice(self, depth):
        (test, c), (yes, a), (no, b) = (self.operand(depth, 0) for _ in range(3))
        return f"{test} ? {yes} : {no}", lambda m: a(m) if c(m) else b(m), -1

    def lookup(self, depth):
        name = self.pick("aw")
        index, key = self.key(depth)
        if self.pick([True, False]):
            return f"[({index})] in {name}", lambda m: int(key(m) in m.arrays[name]), -1
        return f"{name}[{index}]", lambda m: m.arrays[name].get(key(m), 0), 99

    def comparison(self, depth):
        op = self.pick(LEVELS[COMPARISON])
        (left, a), (right, b) = self.string(depth), self.string(depth)
        return f"{left} {op} {right}", lambda m: operate(op, a(m), b(m)), COMPARISON

    def call(self, depth):
        (left, a), (right, b) = self.operand(depth, -1), self.string(depth)
        return f"mix({left}, {right})", lambda m: signed(a(m) * 3 + len(b(m))), 99

    def number(self, depth):
        if depth > 0 and self.random.random() < 0.8:
            return self.pick([self.binary] * 6 + [self.assignment, self.increment, self.unary,
                             self.choice, self.lookup, self.comparison, self.call])(depth - 1)
        if self.pick([True, False]):
            name = self.pick("xygh")
            return name, lambda m: m.values[name], 99
        n = self.pick(NUMBERS)
        return self.pick([str(n), hex(n), f"0{n:o}"]), lambda m: signed(n), 99

    def string(self, depth):
        kind = self.random.randrange(4 if depth > 0 else 2)
        if kind == 0:
            text = self.pick(STRINGS)
            return f'"{text}"', lambda m: text
        if kind == 1:
            name = self.pick(["s", "gs"])
            return name, lambda m: m.values[name]
        if kind == 2:
            text, n = self.operand(depth - 1, -1)
            return f"sprint({text})", lambda m: str(n(m))
        (left, a), (right, b) = self.string(depth - 1), self.string(depth - 1)
        return f"{left} . {right}", lambda m: operate(".", a(m), b(m))

    def block(self, depth, count=2):
        parts = [self.statement(depth) for _ in range(count)]
        return "{ " + " ".join(text for text, _ in parts) + " }", \
            lambda m: [run(m) for _, run in parts]

    def show(self, _):
        (left, a), (right, b) = self.operand(3, -1), self.string(1)

        def run(m):
            line = f"{a(m)} {b(m)}\n"
            m.output += line
        return f'printf("%d %s\\n", {left}, {right});', run

    def set_string(self, _):
        name = self.pick(["s", "gs"])
        text, value = self.string(2)
        return f"{name} = {text};", lambda m: m.values.update({name: value(m)})

    def sample(self, _):
        text, value = self.operand(2, -1)
        return f"st <<< {text};", lambda m: m.samples.append(value(m))

    def delete(self, _):
        name = self.pick("aw")
        index, key = self.key(1)
        return f"delete {name}[{index}];", lambda m: m.arrays[name].pop(key(m), None)

    def walk(self, _):
        falling, limit = self.pick([True, False]), self.pick([0, 2, 9])

        def run(m):
            pairs = sorted(m.arrays["a"].items(), reverse=falling)
            m.output += "".join(f"{k}={v}\n" for k, v in pairs[:limit])
        return f'foreach (v = k{"+-"[falling]} in a limit {limit}) println(k, "=", v);', run

    def branch(self, depth):
        (test, c), (yes, a), (no, b) = self.operand(2, -1), self.block(depth), self.block(depth)
        return f"if ({test}) {yes} else {no}", lambda m: a(m) if c(m) else b(m)

    def loop(self, depth):
        self.loops += 1
        i, word = f"i{self.loops}", self.pick(["break", "continue"])
        (test, c), (body, a) = self.operand(1, -1), self.block(depth)

        def run(m):
            for _ in range(3):
                if not c(m):
                    a(m)
                elif word == "break":
                    break
        return f"for ({i} = 0; {i} < 3; {i}++) {{ if ({test}) {word}; {body} }}", run

    def attempt(self, depth):
        body, a = self.block(depth)

        def run(m):
            try:
                a(m)
            except Failure as failure:
                m.output += f"{failure}\n"
        return f"try {body} catch (e) {{ println(e) }}", run

    def statement(self, depth):
        simple = [self.show, self.show, self.set_string, self.sample, self.delete, self.walk]
        return self.pick(simple + ([self.branch, self.loop, self.attempt] * 2 if depth else []))(
            depth - 1)


def program(seed, point="oneshot"):
    """Returns a valid script and its output."""
    generator, machine = Generator(seed), Machine()
    parts = [generator.attempt(2) for _ in range(5)]
    for _, run in parts:
        run(machine)
    samples = machine.samples + [1]
    body = "\n  ".join(text for text, _ in parts)
    script = f"""{GLOBALS}function mix(n, t) {{ return n * 3 + strlen(t) }}
probe {point} {{
  x = y = g = a[0] = w[0] = 0; s = ""; delete a; delete w;
  {body}
  st <<< 1; printdln(" ", @count(st), @sum(st), @min(st), @max(st), g, h, gs); exit()
}}
"""
    totals = [len(samples), signed(sum(samples)), min(samples), max(samples),
              *(machine.values[name] for name in ("g", "h", "gs"))]
    return script, machine.output + " ".join(map(str, totals)) + "\n"


TOKEN = re.compile(r'"[^"]*"|@?\w+|<<<|[-+*/%&|^<>=!.]=|&&|\|\||\+\+|--|<<|>>|\S')
SPARE = ["x", "s", "a", "st", "g", "1", '"t"', ".", "+", "=", "<<<", "(", ")", "[", "]", ",", ";",
         "in", "break", "next", "{", "}", "++", "-", "?", ":", "else", "delete", "mix", "*", "new"]


def mutant(seed):
    """A small script with one token dropped, added or changed: valid or not."""
    generator = Generator(seed)
    tokens = TOKEN.findall(generator.block(1)[0])
    at = generator.random.randrange(len(tokens))
    tokens[at:at + generator.pick([0, 1, 1])] = generator.pick([[], *([word] for word in SPARE)])
    return (f"{GLOBALS}function mix(n, t) {{ return n * 3 + strlen(t) }}\n"
            'probe end { g = a[0] = w[0] = h; gs = ""; st <<< 1 }\n'
            f'probe begin {{ x = y = 0; s = ""; {" ".join(tokens)} }}')
