"""Reachability on GraphFrames, for lexicons and supergraphs alike."""
