package api

import (
	"context"
	"errors"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/internal/config"
	"holdfast/routing"
)

const jsonType = "application/json"

// ItemPath is the part of a request that names an item of the configuration.
type ItemPath struct {
	Scope
	Name string `path:"name" doc:"The item's name, or the number, percent-encoded."`
}

type itemRequest struct {
	ItemPath
	RawBody []byte `contentType:"application/yaml"`
}

type siteRequest struct {
	Scope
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
		if part.Remove == nil {
			route(s, admins, "GET "+path, "get"+id, "Get the site's settings", func(ctx context.Context, in *Scope) (*rawReply, error) {
				return p.get(ctx, &ItemPath{Scope: *in})
			}, describe)
			route(s, admins, "PUT "+path, "put"+id, "Replace the site's settings", func(ctx context.Context, in *siteRequest) (*rawReply, error) {
				return p.put(ctx, &itemRequest{ItemPath{Scope: in.Scope}, in.RawBody})
			}, describe)
			continue
		}
		route(s, admins, "GET "+path+"/{name}", "get"+id, "Get one of the "+part.Section, p.get, describe)
		route(s, admins, "PUT "+path+"/{name}", "put"+id, "Add or replace one of the "+part.Section, p.put, describe)
		route(s, admins, "DELETE "+path+"/{name}", "delete"+id, "Remove one of the "+part.Section, p.remove)
	}
}

// inForce returns a copy of the configuration, which shares its items.
func inForce(f *routing.Floor) (c routing.Config) {
	if setup := f.Setup(); setup != nil {
		c = setup.Config
	}
	return c
}

func (p settings) get(ctx context.Context, in *ItemPath) (*rawReply, error) {
	var c routing.Config
	if _, err := p.view(ctx, in.Scope, func(f *routing.Floor) { c = inForce(f) }); err != nil {
		return nil, err
	}
	text, err := p.Get(&c, in.Name)
	return &rawReply{jsonType, text}, err
}

func (p settings) put(ctx context.Context, in *itemRequest) (*rawReply, error) {
	if _, err := in.tenantName(ctx); err != nil {
		return nil, err
	}
	edit, err := parse(ctx, p.server, "the body", func() (config.Edit, error) { return p.Put(in.Name, in.RawBody) })
	if err != nil {
		return nil, err
	}
	// The site names nothing, so its only fault is to drop what a queue uses.
	next, err := p.edit(ctx, in.ItemPath, edit, p.Remove == nil)
	if err != nil {
		return nil, err
	}
	text, err := p.Get(&next, in.Name)
	return &rawReply{jsonType, text}, err
}

func (p settings) remove(ctx context.Context, in *ItemPath) (*struct{}, error) {
	_, err := p.edit(ctx, *in, p.Remove(in.Name), true)
	return nil, err
}

// edit audits the item's name and never its body, where a lookup's URL may hold a secret.
func (p settings) edit(ctx context.Context, in ItemPath, edit config.Edit, removes bool) (next routing.Config, err error) {
	_, err = p.update(ctx, in.Scope, func(c *routing.Change) error {
		next = inForce(c.Floor())
		if err := edit(&next); err != nil {
			return err
		}
		return c.Edit(next)
	})
	switch fault, faulty := errors.AsType[*routing.ConfigFault](err); {
	case faulty && removes:
		err = huma.Error409Conflict("it is in use, and without it " + fault.Error())
	case faulty:
		err = invalid(fault)
	}
	return next, err
}
