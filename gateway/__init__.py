"""The Taskgate gateway."""
