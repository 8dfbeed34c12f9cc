"""The main job: `build`, its report, and `demo`."""
