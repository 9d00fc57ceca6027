package routing

import (
	"fmt"
	"maps"
)

// A TeamEdit is one change to many agents.
type TeamEdit struct {
	// State is left alone if empty.
	State  State
	Reason string
	// Set gives skills these levels, and Remove takes skills away.
	Set    Skills
	Remove []string
}

// ErrTooManySkills means that an edit would take an agent past MaxSkills.
var ErrTooManySkills = fmt.Errorf("that is more than %d skills", MaxSkills)

// EditTeam changes all of the agents. After an error the change must be thrown away.
func (c *Change) EditTeam(ids []string, edit TeamEdit) error {
	for _, id := range ids {
		if err := c.editMember(id, edit); err != nil {
			return fmt.Errorf("%.128q: %w", id, err)
		}
	}
	return nil
}

func (c *Change) editMember(id string, edit TeamEdit) error {
	a, err := c.present(id)
	if err != nil {
		return err
	}
	skills := Skills{}
	maps.Copy(skills, a.Skills)
	maps.Copy(skills, edit.Set)
	for _, skill := range edit.Remove {
		delete(skills, skill)
	}
	if len(skills) > MaxSkills {
		return ErrTooManySkills
	}
	if !maps.Equal(skills, a.Skills) {
		if a.Skills = skills; len(skills) == 0 {
			a.Skills = nil
		}
		c.PutAgent(a.Profile)
	}
	if edit.State == "" {
		return nil
	}
	return c.SetState(id, edit.State, edit.Reason)
}
