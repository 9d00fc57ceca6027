package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/internal/config"
	"holdfast/routing"
)

const jsonType = "application/json"

var errOvertaken = errors.New("the configuration has changed")

// ItemPath is the part of a request that names an item of the configuration.
type ItemPath struct {
	Scope
	Name string `path:"name" doc:"The item's name, or the number, percent-encoded."`
}

type itemRequest struct {
	ItemPath
	Condition
	RawBody []byte `contentType:"application/yaml"`
}

type itemRemoval struct {
	ItemPath
	Condition
}

type itemReply struct {
	ContentType string `header:"Content-Type"`
	ETag        string `header:"ETag"`
	Body        []byte
}

type siteRequest struct {
	Scope
	Condition
	RawBody []byte `contentType:"application/yaml"`
}

// settings serves one part of the configuration. Its bodies are in the file's
// syntax, so the file's reader is their only schema.
type settings struct {
	*server
	config.Part
}

func (s *server) settingRoutes() {
	describe := func(op *huma.Operation) {
		op.Description = "The body is JSON or YAML, with the keys of the configuration file."
		op.MaxBodyBytes = 4 * maxBody // A class with every number allowed fits.
		op.Responses = map[string]*huma.Response{"200": {
			Description: "The item, with its defaults",
			Content:     map[string]*huma.MediaType{jsonType: {Schema: &huma.Schema{Type: huma.TypeObject}}},
		}}
	}
	for _, part := range config.Parts() {
		p, path, id := settings{s, part}, "/v1/config/"+part.Section, "-config-"+part.Section
		readers, editors := watchers, supervisors.unscoped()
		switch part.Section {
		case "queues":
			editors = supervisors
		case "numbers", "classes": // These name other queues, and customers.
			readers = editors
		}
		if part.Remove == nil {
			route(s, readers, "GET "+path, "get"+id, "Get the "+part.Section+" settings", func(ctx context.Context, in *Scope) (*itemReply, error) {
				return p.get(ctx, &ItemPath{Scope: *in})
			}, describe)
			route(s, editors, "PUT "+path, "put"+id, "Replace the "+part.Section+" settings", func(ctx context.Context, in *siteRequest) (*itemReply, error) {
				return p.put(ctx, &itemRequest{ItemPath{Scope: in.Scope}, in.Condition, in.RawBody})
			}, describe)
			continue
		}
		route(s, readers, "GET "+path+"/{name}", "get"+id, "Get one of the "+part.Section, p.get, describe)
		route(s, editors, "PUT "+path+"/{name}", "put"+id, "Add or replace one of the "+part.Section, p.put, describe)
		route(s, editors.unscoped(), "DELETE "+path+"/{name}", "delete"+id, "Remove one of the "+part.Section, p.remove)
	}
}

// inForce returns a copy of the configuration, which shares its items.
func inForce(f *routing.Floor) (c routing.Config) {
	if setup := f.Setup(); setup != nil {
		c = setup.Config
	}
	return c
}

// present returns an item as the principal sees it. Its version follows from that text, so no other item's change alters it.
func (p settings) present(ctx context.Context, c routing.Config, name string) (out *itemReply, version string, err error) {
	who := principalOf(ctx)
	if p.Section == "queues" && !who.seesQueue(name) {
		return nil, "", config.ErrNoItem
	}
	c = who.shown(c, item{p.Section, name})
	text, err := p.Get(&c, name)
	if err != nil {
		return nil, "", err
	}
	version = digest(string(text))[:24]
	return &itemReply{jsonType, etag(version), text}, version, nil
}

func (p settings) get(ctx context.Context, in *ItemPath) (*itemReply, error) {
	var c routing.Config
	if _, err := p.view(ctx, in.Scope, func(f *routing.Floor) { c = inForce(f) }); err != nil {
		return nil, err
	}
	out, _, err := p.present(ctx, c, in.Name)
	return out, err
}

func (p settings) put(ctx context.Context, in *itemRequest) (*itemReply, error) {
	if err := principalOf(ctx).needQueue(in.Name); err != nil { // Only a queue's editors can be limited.
		return nil, err
	}
	edit, err := parse(ctx, p.server, "the body", func() (config.Edit, error) { return p.Put(in.Name, in.RawBody) })
	if err != nil {
		return nil, err
	}
	// The site names nothing, so its only fault is to drop what a queue uses.
	return p.edit(ctx, in.ItemPath, in.Condition, edit, p.Remove == nil)
}

func (p settings) remove(ctx context.Context, in *itemRemoval) (*struct{}, error) {
	_, err := p.edit(ctx, in.ItemPath, in.Condition, p.Remove(in.Name), true)
	return nil, err
}

// edit audits which keys changed and never their values, where a lookup's URL may hold a secret.
func (p settings) edit(ctx context.Context, in ItemPath, when Condition, edit config.Edit, removes bool) (out *itemReply, err error) {
	t, err := p.findTenant(ctx, in.Scope)
	// The work on a large item is done outside the tenant's lock, and again if the configuration changes meanwhile.
	for again := err == nil; again; again = errors.Is(err, errOvertaken) {
		var setup *routing.Setup
		var old routing.Config
		if err = t.View(ctx, func(f *routing.Floor) { setup, old = f.Setup(), inForce(f) }); err != nil {
			break
		}
		next := old
		before, version, _ := p.present(ctx, old, in.Name) // It fails only if there is no such item.
		if err = cmp.Or(edit(&next), when.check(version)); err != nil {
			break
		}
		if next, err = principalOf(ctx).vetted(old, next, item{p.Section, in.Name}); err != nil {
			break
		}
		if out, _, _ = p.present(ctx, next, in.Name); before != nil && out != nil {
			note(ctx, "changed", changedKeys(json.RawMessage(before.Body), json.RawMessage(out.Body)))
		}
		err = t.Update(ctx, func(c *routing.Change) error {
			if c.Floor().Setup() != setup {
				return errOvertaken
			}
			return c.Edit(next)
		})
	}
	switch fault, faulty := errors.AsType[*routing.ConfigFault](err); {
	case faulty && removes:
		err = huma.Error409Conflict("it is in use, and without it " + fault.Error())
	case faulty:
		err = invalid(fault)
	}
	return out, err
}
