"""Orders of blocks, dominators and cycles."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from isadef.mir.ir import MachineBasicBlock, MachineFunction

Edges = Callable[[MachineBasicBlock], Iterable[MachineBasicBlock]]


def successors(block: MachineBasicBlock) -> Iterable[MachineBasicBlock]:
    return block.successors


def predecessors(block: MachineBasicBlock) -> Iterable[MachineBasicBlock]:
    return block.predecessors


def post_order(
    roots: Iterable[MachineBasicBlock], edges: Edges, seen: set[MachineBasicBlock] | None = None
) -> list[MachineBasicBlock]:
    """The blocks that the roots reach, in post-order. Those in `seen` are skipped; it grows."""
    order, seen = [], set() if seen is None else seen
    for root in roots:
        stack = [] if root in seen else [(root, iter(edges(root)))]
        seen.add(root)
        while stack:
            following = next((x for x in stack[-1][1] if x not in seen), None)
            if following is None:
                order.append(stack.pop()[0])
            else:
                seen.add(following)
                stack.append((following, iter(edges(following))))
    return order


def cycles(function: MachineFunction) -> dict[MachineBasicBlock, set[MachineBasicBlock]]:
    """The strongly connected component of each block that is on a cycle."""
    found: dict[MachineBasicBlock, set[MachineBasicBlock]] = {}
    seen: set[MachineBasicBlock] = set()
    for block in reversed(post_order(function.blocks, successors)):
        component = post_order([block], predecessors, seen)
        if len(component) > 1 or block in block.successors:
            members = set(component)
            found.update((each, members) for each in component)
    return found


class Dominators:
    """A dominator tree, in which None is the parent of the roots."""

    def __init__(
        self, roots: Collection[MachineBasicBlock], forward: Edges, backward: Edges
    ) -> None:
        order = post_order(roots, forward)[::-1]
        self._rank: dict[MachineBasicBlock | None, int] = {None: -1} | {
            x: n for n, x in enumerate(order)
        }
        self.parent: dict[MachineBasicBlock, MachineBasicBlock | None] = dict.fromkeys(roots)
        others, changed = [block for block in order if block not in self.parent], True
        while changed:
            changed = False
            for block in others:
                parent = self.nearest(x for x in backward(block) if x in self.parent)
                changed |= self.parent.get(block, block) is not parent
                self.parent[block] = parent
        self._size = dict.fromkeys(order, 1)
        for block in reversed(order):
            if parent := self.parent[block]:
                self._size[parent] += self._size[block]
        self.position: dict[MachineBasicBlock, int] = {}
        """Each block's index in a preorder walk of the tree."""
        free: dict[MachineBasicBlock | None, int] = {None: 0}
        for block in order:
            self.position[block] = free[self.parent[block]]
            free[self.parent[block]] += self._size[block]
            free[block] = self.position[block] + 1

    @classmethod
    def of(cls, function: MachineFunction) -> Dominators:
        return cls(function.blocks[:1], successors, predecessors)

    @classmethod
    def post(cls, function: MachineFunction) -> Dominators:
        """The post-dominator tree. A loop that never ends counts as an exit."""
        exits = [block for block in function.blocks if not block.successors]
        seen = set(post_order(exits, predecessors))
        exits += [x for x in reversed(function.blocks) if post_order([x], predecessors, seen)]
        return cls(exits, predecessors, successors)

    def dominates(self, a: MachineBasicBlock | None, b: MachineBasicBlock) -> bool:
        """Whether `a` dominates `b`. Every block dominates an unreachable one."""
        if a is None or b not in self.position:
            return True
        return a in self.position and 0 <= self.position[b] - self.position[a] < self._size[a]

    def nearest(self, blocks: Iterable[MachineBasicBlock]) -> MachineBasicBlock | None:
        """The nearest common dominator of some blocks."""
        known = sorted((x for x in blocks if x in self.parent), key=self._rank.__getitem__)
        found = known.pop() if known else None
        for block in reversed(known):
            other: MachineBasicBlock | None = block
            while found is not other:
                if found and self._rank[found] > self._rank[other]:
                    found = self.parent[found]
                elif other:
                    other = self.parent[other]
        return found
