"""The ways of growing: gluing, copies and scale. Each turns a profile into a `Plan`."""
