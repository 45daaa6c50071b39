"""From a spec to the work that it asks for, with everything checked before any of it starts."""
