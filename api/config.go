package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/acd"
	"holdfast/internal/config"
	"holdfast/routing"
)

const (
	yamlType = "application/yaml"
	// uploadTimeout lets the largest file arrive over a slow link.
	uploadTimeout = 2 * time.Minute
)

// Applied tells what applying a configuration changed, or in a dry run would change.
type Applied struct {
	Tenant      string               `json:"tenant"`
	Applied     bool                 `json:"applied" doc:"False in a dry run."`
	Differences []routing.Difference `json:"differences" nullable:"false"`
}

// A Problem is an RFC 9457 error. Only the refusal of a conflicting configuration has differences.
type Problem struct {
	huma.ErrorModel
	Differences []routing.Difference `json:"differences,omitempty"`
}

type applyRequest struct {
	Scope
	DryRun  bool   `query:"dry_run" doc:"Only say what would change."`
	Force   bool   `query:"force" doc:"Let the file win over edits made through the API."`
	Name    string `query:"name" default:"config" maxLength:"4096" doc:"What messages call the file."`
	RawBody []byte `contentType:"application/yaml"`
}

// Resolve takes a bare ?dry_run as true, where huma would take it as absent and apply the file.
func (in *applyRequest) Resolve(ctx huma.Context) []error {
	address := ctx.URL()
	if query := address.Query(); query.Has("dry_run") && query.Get("dry_run") == "" {
		in.DryRun = true
	}
	return nil
}

type rawReply struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func (s *server) configRoutes() {
	route(s, admins, "GET /v1/config", "get-config", "Export the live configuration", s.exportConfig, func(op *huma.Operation) {
		op.Responses = map[string]*huma.Response{"200": {
			Description: "A configuration file",
			Content:     map[string]*huma.MediaType{yamlType: {Schema: &huma.Schema{Type: huma.TypeString}}},
		}}
	})
	route(s, admins, "PUT /v1/config", "apply-config", "Apply a configuration file", s.applyConfig, func(op *huma.Operation) {
		op.MaxBodyBytes, op.BodyReadTimeout = config.MaxSize, uploadTimeout
		op.Description = "A conflict answers 409 with `differences`. A wrong file answers 422, with FILE:LINE:COLUMN as each error's `location`."
	})
}

func (s *server) exportConfig(ctx context.Context, in *Scope) (*rawReply, error) {
	var file config.File
	t, err := s.view(ctx, *in, func(f *routing.Floor) { file.Config = f.Live() })
	if err != nil {
		return nil, err
	}
	if t.Name() != acd.DefaultTenant {
		file.Tenant = t.Name()
	}
	return &rawReply{yamlType, config.Marshal(file)}, nil
}

func (s *server) applyConfig(ctx context.Context, in *applyRequest) (*reply[Applied], error) {
	name, err := in.tenantName(ctx)
	if err != nil {
		return nil, err
	}
	file, err := parse(ctx, s, "the file", func() (config.File, error) { return config.Parse(in.Name, in.RawBody) })
	if err != nil {
		return nil, err
	}
	if file.Tenant != "" {
		if name, err = (Scope{file.Tenant}).tenantName(ctx); err != nil {
			return nil, huma.Error403Forbidden(fmt.Sprintf("%s names tenant %q, but %v", in.Name, file.Tenant, err))
		}
		if in.Tenant != "" && in.Tenant != name {
			return nil, invalid(fmt.Errorf("%s names tenant %q, but the request names %q", in.Name, name, in.Tenant))
		}
	}
	differences, clean, err := s.configure(ctx, Scope{name}, file.Config, in)
	if err != nil {
		return nil, err
	}
	if !clean {
		return nil, &Problem{Differences: differences, ErrorModel: huma.ErrorModel{
			Status: http.StatusConflict, Title: http.StatusText(http.StatusConflict),
			Detail: "nothing was applied: the file conflicts with edits made through the API",
		}}
	}
	return &reply[Applied]{Applied{Tenant: name, Applied: !in.DryRun, Differences: append([]routing.Difference{}, differences...)}}, nil
}

// configure applies a configuration. A dry run drops the change, and creates no tenant.
func (s *server) configure(ctx context.Context, scope Scope, next routing.Config, in *applyRequest) (differences []routing.Difference, clean bool, err error) {
	if in.DryRun {
		unaudited(ctx)
		try := func(f *routing.Floor) { differences, clean = f.Begin(time.Time{}).Configure(next, in.Force) }
		if _, err = s.view(ctx, scope, try); errors.Is(err, errNoTenant) {
			try(routing.NewFloor())
			err = nil
		}
		return differences, clean, err
	}
	t, err := s.openTenant(ctx, scope)
	if err == nil {
		err = t.Update(ctx, func(c *routing.Change) error {
			differences, clean = c.Configure(next, in.Force)
			note(ctx, "changes", len(differences))
			note(ctx, "force", in.Force)
			return nil
		})
	}
	return differences, clean, err
}

// parse runs one of the configuration's readers, and turns its faults into a problem.
func parse[T any](ctx context.Context, s *server, what string, read func() (T, error)) (value T, err error) {
	select {
	case s.parsing <- struct{}{}:
		defer func() { <-s.parsing }()
	case <-ctx.Done():
		return value, huma.Error503ServiceUnavailable("another configuration is being read")
	}
	value, err = read()
	wrong, ok := errors.AsType[*config.Error](err)
	if !ok {
		return value, err
	}
	var details []error
	for _, f := range wrong.Faults {
		details = append(details, &huma.ErrorDetail{Location: wrong.Locate(f), Message: f.Cause})
	}
	detail := "nothing was applied: " + what + " has faults"
	if wrong.More {
		detail += ", more than are listed"
	}
	return value, huma.Error422UnprocessableEntity(detail, details...)
}
