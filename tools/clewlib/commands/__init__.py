"""The subcommands. NAME.py here is `clew NAME`; nothing else has to list it.

A module has add_arguments(parser) and main(args), which returns the exit status. Its docstring
is its help: the first line is the summary, and the rest follows the options.
"""
