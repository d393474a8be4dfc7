"""A profile as one page of HTML, with the source and the assembly side by side."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from string import Template
from typing import TYPE_CHECKING

from isadef.profile.counts import Counts, Site
from isadef.profile.report import HEADINGS, cells, short_name, summary
from isadef.support.diagnostics import Location, printable

if TYPE_CHECKING:
    from isadef.profile.result import Profile

_CONTEXT_LINES = 8
_GAP = f'<tr class="gap"><td colspan="{len(HEADINGS) + 3}">⋯</td></tr>'


def page(profile: Profile, source_lines: Callable[[str], Sequence[str]]) -> str:
    template = files("isadef.profile").joinpath("templates/page.html").read_text("utf-8")
    writer = _Writer(profile)
    sources = (writer.source(file, source_lines(file)) for file in writer.files)
    facts = summary(profile).items()
    mnemonics = profile.by_mnemonic.items()
    return Template(template).substitute(
        title=_text(profile.title),
        summary="\n".join(f"<dt>{_text(name)}</dt><dd>{_text(text)}</dd>" for name, text in facts),
        mnemonics="\n".join(f"<dt>{_text(name)}</dt><dd>{n:,}</dd>" for name, n in mnemonics),
        sources="".join(sources),
        assembly=writer.assembly(),
    )


class _Writer:
    """A line of source has a number as its ID. An instruction lists those that it comes from."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._texts: dict[tuple[str, int], str] = {}
        self._with_callees: dict[tuple[str, int], int] = {}
        for site in profile.sites:
            for line, text in {each[:2]: each.text for each in _origins(site)}.items():
                self._texts.setdefault(line, text)
                self._with_callees[line] = (
                    self._with_callees.get(line, 0) + site.counts.instructions
                )
        self._ids = {line: number for number, line in enumerate(self._texts)}
        hottest_first = sorted(self._texts, key=lambda line: -self._with_callees[line])
        self.files = list(dict.fromkeys(file for file, _ in hottest_first))

    def source(self, file: str, lines: Sequence[str]) -> str:
        headings = (*HEADINGS, "with inlined", "line", "source")
        return _section(file, headings, self._source_rows(file, lines))

    def assembly(self) -> str:
        headings = (*HEADINGS, "source", "address", "instruction")
        return _section("The instructions that ran", headings, self._assembly_rows())

    def _source_rows(self, file: str, lines: Sequence[str]) -> Iterator[str]:
        shown = {number for name, number in self._texts if name == file}
        around = range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)
        shown |= {n + step for n in shown for step in around if 1 <= n + step <= len(lines)}
        by_line, last = self._profile.by_line, 0
        hottest = max((counts.instructions for counts in by_line.values()), default=0)
        for number in sorted(shown):
            if number > last + 1:
                yield _GAP
            line, last = (file, number), number
            counts, inclusive = by_line.get(line, Counts()), self._with_callees.get(line, 0)
            text = lines[number - 1] if number <= len(lines) else self._texts[line]
            more = [f"{inclusive:,}" if inclusive > counts.instructions else "", str(number), text]
            link = f'data-line="{self._ids[line]}" tabindex="0"' if line in self._ids else ""
            yield self._row(link, counts, hottest, more)

    def _assembly_rows(self) -> Iterator[str]:
        sites, end = self._profile.sites, None
        hottest = max((site.counts.instructions for site in sites), default=0)
        for site in sites:
            if end not in (None, site.address):
                yield _GAP
            end = site.address + len(site.instruction.data)
            ids = " ".join(str(self._ids[each[:2]]) for each in _origins(site))
            source = short_name(site.location) if site.location else ""
            more = [source, f"{site.address:x}", str(site.instruction)]
            yield self._row(
                f'data-from="{ids}" tabindex="0"' if ids else "", site.counts, hottest, more
            )

    def _row(self, attributes: str, counts: Counts, hottest: int, more: Sequence[str]) -> str:
        numbers = cells(counts, self._profile) if counts.instructions else [""] * len(HEADINGS)
        faults = {
            "scattered": counts.cache_lines >= 2 * counts.fewest_cache_lines > 0,
            "conflicting": counts.bank_conflicts > 0,
        }
        classes = " ".join(name for name, applies in faults.items() if applies)
        style = f'style="--heat: {counts.instructions / max(hottest, 1):.0%}"'
        row = "".join(f"<td>{_text(each)}</td>" for each in (*numbers, *more))
        return f'<tr {attributes} {style} class="{classes}">{row}</tr>'


def _origins(site: Site) -> list[Location]:
    """Its own line, and then those of the calls and macros around it."""
    return [each for each in (site.location, *(note.location for note in site.expansion)) if each]


def _section(title: str, headings: Iterable[str], rows: Iterable[str]) -> str:
    head, body = "".join(f"<th>{each}</th>" for each in headings), "\n".join(rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table>"
    return f"<h2>{_text(title)}</h2>\n{table}\n"


def _text(text: str) -> str:
    return escape(printable(text.expandtabs(4)))
