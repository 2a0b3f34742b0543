"""Rating models, their samplers, and the forecast that they hand to the simulator."""
