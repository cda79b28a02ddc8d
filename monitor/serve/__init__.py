"""The daemon: its schedule, reloading, the heartbeat and a clean stop."""
