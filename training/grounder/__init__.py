"""Training InstanceRefer."""
