package testserver

// Use replaces the program, from the next Start.
func (p *Process) Use(program string) { p.path = program }
