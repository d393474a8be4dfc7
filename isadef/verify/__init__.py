"""The verifier: control-flow graphs, hazards, waits and errata, and their repairs."""
