package esl

import (
	"context"

	"holdfast/routing"
)

// lookUp asks the site for the class of a caller who is on no list. The call goes on meanwhile, and takes the answer when it comes.
func (c *call) lookUp(ctx context.Context) {
	if routing.Identifies(c.state.Caller) {
		c.class = c.node.lookups.Start(ctx, c.tenant.Name(), c.tenant.Config().Site.Lookup, c.state.Class, c.state.Caller, c.state.Dialled)
	}
}

// reclassify takes the lookup's answer.
func (c *call) reclassify() error {
	class := c.newClass
	if c.newClass = ""; c.state.Final() {
		return nil
	}
	c.state.Class = class
	c.report()
	if c.state.Queue == "" { // Joining will store it.
		return nil
	}
	_, err := c.act(c.mine().set(c.state.assignment()))
	return err
}
