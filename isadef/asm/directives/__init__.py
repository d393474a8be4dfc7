"""The directives that every ISA has, a module for each topic."""

from isadef.asm.directives import conditions, data, files, macros, sections, symbols

DIRECTIVES = {
    name: directive
    for topic in (conditions, data, files, macros, sections, symbols)
    for name, directive in topic.DIRECTIVES.items()
}
