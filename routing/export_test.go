package routing

func (f *Floor) Pools() int { return len(f.index.pools) }
func (f *Floor) Index() any { return f.index }
