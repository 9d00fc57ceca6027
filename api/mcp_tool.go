package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxResult bounds a tool's answer.
	maxResult = 1 << 20
	// toolPage is how long a list is by default, since a model must read it all.
	toolPage    = 50
	toolTimeout = time.Minute
	keyArgument = "idempotency_key"
)

// A tool is a route, and what a model should know beyond its summary.
type tool struct{ pattern, hint string }

func (s *server) operation(pattern string) *huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	item := s.api.OpenAPI().Paths[path]
	return map[string]*huma.Operation{http.MethodGet: item.Get, http.MethodPut: item.Put, http.MethodPost: item.Post}[method]
}

// argumentFor names a parameter among a tool's arguments, or returns "" for one that a model does not choose.
func argumentFor(p *huma.Param) string {
	switch {
	case p.Name == idempotencyHeader:
		return keyArgument
	case p.In == "header" || p.Name == "tenant":
		return ""
	}
	return p.Name
}

// describeTool makes one object of a route's parameters and the fields of its body.
func (s *server) describeTool(t tool, op *huma.Operation) *mcp.Tool {
	input := &huma.Schema{Type: huma.TypeObject, AdditionalProperties: false, Properties: map[string]*huma.Schema{}}
	if op.RequestBody != nil {
		body := s.api.OpenAPI().Components.Schemas.SchemaFromRef(op.RequestBody.Content["application/json"].Schema.Ref)
		maps.Copy(input.Properties, body.Properties)
		input.Required = append(input.Required, body.Required...)
	}
	for _, p := range op.Parameters {
		name, schema := argumentFor(p), *p.Schema
		if name == "" {
			continue
		}
		schema.Description = strings.Replace(p.Description, ", percent-encoded", "", 1)
		if usual, is := schema.Default.(int); is && name == "limit" {
			schema.Default = min(usual, toolPage)
		}
		if input.Properties[name] = &schema; p.Required {
			input.Required = append(input.Required, name)
		}
	}
	who := s.audiences[t.pattern]
	return &mcp.Tool{
		Name: op.OperationID, InputSchema: input,
		Description: strings.TrimSpace(op.Summary+". "+t.hint) + " Needs " + who.String() + ".",
		Meta:        mcp.Meta{"holdfast/roles": who.roles, "holdfast/route": t.pattern},
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: op.Method == http.MethodGet, IdempotentHint: op.Method != http.MethodPost,
			DestructiveHint: new(op.Method == http.MethodPut), OpenWorldHint: new(false),
		},
	}
}

// callTool serves a call as the REST request that it stands for, from its credential to its audit entry.
func (s *server) callTool(op *huma.Operation) mcp.ToolHandlerFor[map[string]any, any] {
	return func(ctx context.Context, _ *mcp.CallToolRequest, arguments map[string]any) (*mcp.CallToolResult, any, error) {
		ctx, cancel := context.WithTimeout(ctx, toolTimeout)
		defer cancel()
		r, err := restRequest(ctx, op, arguments)
		if err != nil {
			return nil, nil, err
		}
		if _, pattern := s.mux.Handler(r); pattern != op.Method+" "+op.Path {
			return nil, nil, errors.New("nothing has that id")
		}
		answer := &toolAnswer{header: http.Header{}}
		s.ServeHTTP(answer, r)
		if answer.tooLarge {
			return nil, nil, fmt.Errorf("the result is over %d MB; ask for less, by a lower limit, a shorter period or one queue", maxResult>>20)
		}
		text := bytes.TrimSpace(answer.body)
		return &mcp.CallToolResult{
			Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}, StructuredContent: json.RawMessage(text),
			IsError: answer.status >= http.StatusBadRequest,
		}, nil, nil
	}
}

// restRequest puts each argument where its route takes it. The credential and the tenant are those of the request to /mcp.
func restRequest(ctx context.Context, op *huma.Operation, arguments map[string]any) (*http.Request, error) {
	from, path := errandOf(ctx), op.Path
	query := url.Values{"tenant": from.URL.Query()["tenant"]}
	header := http.Header{"Authorization": from.Header["Authorization"], "Cookie": from.Header["Cookie"], "Content-Type": {"application/json"}}
	for _, p := range op.Parameters {
		value, given := arguments[argumentFor(p)]
		if !given {
			continue
		}
		delete(arguments, argumentFor(p))
		text := fmt.Sprint(value)
		if number, is := value.(float64); is {
			text = strconv.FormatFloat(number, 'f', -1, 64)
		}
		switch p.In {
		case "path": // An id of dots would otherwise climb the path.
			path = strings.Replace(path, "{"+p.Name+"}", strings.ReplaceAll(url.PathEscape(text), ".", "%2E"), 1)
		case "query":
			query.Set(p.Name, text)
		case "header":
			header.Set(p.Name, text)
		}
	}
	var body []byte
	if op.RequestBody != nil {
		body, _ = json.Marshal(arguments) // They have just been JSON.
	}
	r, err := http.NewRequestWithContext(ctx, op.Method, path+"?"+query.Encode(), bytes.NewReader(body))
	if err == nil {
		r.Header = header
	}
	return r, err
}

// A toolAnswer keeps a route's answer, unless that is over maxResult.
type toolAnswer struct {
	header   http.Header
	status   int
	body     []byte
	tooLarge bool
}

func (a *toolAnswer) Header() http.Header    { return a.header }
func (a *toolAnswer) WriteHeader(status int) { a.status = status }

func (a *toolAnswer) Write(text []byte) (int, error) {
	if a.tooLarge = a.tooLarge || len(a.body)+len(text) > maxResult; !a.tooLarge {
		a.body = append(a.body, text...)
	}
	return len(text), nil
}
