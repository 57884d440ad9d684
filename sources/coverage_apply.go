package sources

// Narrow leaves in a structure what a read of the source would: for one put together in an
// [Engine.Session]. It changes the structure's slices in place.
func (c Coverage) Narrow(structure *Structure) { c.apply(structure) }
