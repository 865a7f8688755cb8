"""What tools/bench measures. All CPU figures are CPU time, so other load matters little."""
