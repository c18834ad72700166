// Package api is the owner API: the one HTTP interface behind the console, the CLI and the Go SDK.
// Each file adds the routes of one resource. A route is the owner's alone unless it says otherwise.
package api

import (
	"context"
	"net/http"
	"reflect"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/live"
	"github.com/computer-mcp/computer-mcp/host/internal/recording"
	"github.com/computer-mcp/computer-mcp/host/internal/signin"
	"github.com/computer-mcp/computer-mcp/host/internal/version"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Options is what the API serves.
type Options struct {
	*gate.Gate
	Desk       *signin.Desk
	Viewers    *live.Hub
	Recordings *recording.Library
	// Port is the console's port on 127.0.0.1.
	Port int
	// Executable is the path of the binary that clients' configurations run.
	Executable string
	// Shutdown ends the daemon.
	Shutdown func()
}

// Server holds the routes. Socket and Console return its two handlers.
type Server struct {
	Options
	mux    *http.ServeMux
	huma   huma.API
	access map[string]access
}

// New returns the API with all its routes.
func New(o Options) *Server {
	s := &Server{Options: o, mux: http.NewServeMux(), access: map[string]access{}}
	huma.NewError, huma.DefaultArrayNullable = newHumaError, false
	config := huma.DefaultConfig("computer-mcp", version.Number)
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	s.huma = humago.New(guardedMux{s}, config)

	s.daemonRoutes()
	s.signInRoutes()
	s.consoleRoutes()
	s.computerRoutes()
	s.copyRoutes()
	s.snapshotRoutes()
	s.backupRoutes()
	s.proofRoutes()
	s.connectionRoutes()
	s.fleetRoutes()
	s.toolRoutes()
	s.activityRoutes()
	s.taskRoutes()
	s.demonstrationRoutes()
	s.workflowRoutes()
	s.runRoutes()
	s.consentRoutes()
	s.secretRoutes()
	s.fileRoutes()
	s.processRoutes()
	s.logRoutes()
	s.networkRoutes()
	s.screenRoutes()
	s.recordingRoutes()

	s.mux.HandleFunc("/v1/", func(w http.ResponseWriter, r *http.Request) {
		writeError(w, fault.New(fault.NotFound, "there is no route %s %.200s", r.Method, r.URL.Path).Try("GET /v1/openapi.json describes the routes."))
	})
	return s
}

// OpenAPI describes every route. Each operation's x-access says whose credential it takes.
func (s *Server) OpenAPI() *huma.OpenAPI { return s.huma.OpenAPI() }

// op declares a route. A {computer} in its path is a name or an id, and is looked up before the handler runs.
type op struct {
	id      string
	route   string
	summary string
	access  access
}

func (s *Server) declare(o op) huma.Operation {
	s.access[o.route] = o.access
	method, path, _ := strings.Cut(o.route, " ")
	operation := huma.Operation{OperationID: o.id, Method: method, Path: path, Summary: o.summary, Extensions: map[string]any{"x-access": o.access.String()}}
	if o.access != public {
		operation.Security = []map[string][]string{{"token": {}}}
	}
	if strings.Contains(path, "{computer}") {
		operation.Parameters = []*huma.Param{{
			Name: "computer", In: "path", Required: true, Schema: &huma.Schema{Type: "string"},
			Description: "A computer's name or id, or - for the default one",
		}}
	}
	return operation
}

// none is the input of a route that takes nothing more than its computer.
type none struct{}

// body is the input of a route that takes a JSON value. A pointer type makes it optional.
type body[T any] struct{ Body T }

// route adds a JSON route. In is a struct with huma's path and query tags, and a Body if it takes one.
func route[In, Out any](s *Server, o op, handle func(context.Context, *In) (Out, error)) {
	huma.Register(s.huma, s.declare(o), func(ctx context.Context, in *In) (*body[Out], error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, newStatusError(err)
		}
		return &body[Out]{out}, nil
	})
}

// shape describes a raw route for the OpenAPI document.
type shape struct {
	// query gives each query parameter's description.
	query [][2]string
	// in and out are a media type, a value of the type that is sent as JSON, or nil.
	in, out any
}

// raw adds a route that streams or upgrades. An error that it returns before it has written is sent as usual;
// one that it returns later cuts the response off, so that a part is never taken for the whole.
func raw(s *Server, o op, sh shape, handle func(http.ResponseWriter, *http.Request) error) {
	operation := s.declare(o)
	for _, name := range regexp.MustCompile(`\{(\w+)\}`).FindAllStringSubmatch(o.route, -1) {
		if name[1] != "computer" {
			operation.Parameters = append(operation.Parameters, &huma.Param{Name: name[1], In: "path", Required: true, Schema: &huma.Schema{Type: "string"}})
		}
	}
	for _, q := range sh.query {
		operation.Parameters = append(operation.Parameters, &huma.Param{Name: q[0], In: "query", Description: q[1], Schema: &huma.Schema{Type: "string"}})
	}
	if sh.in != nil {
		operation.RequestBody = &huma.RequestBody{Content: s.content(sh.in)}
	}
	operation.Responses = map[string]*huma.Response{"default": {Description: "Error", Content: s.content(statusError{})}}
	if sh.out == nil {
		operation.Responses["101"] = &huma.Response{Description: "A websocket"}
	} else {
		operation.Responses["200"] = &huma.Response{Description: "OK", Content: s.content(sh.out)}
	}
	s.OpenAPI().AddOperation(&operation)
	guardedMux{s}.HandleFunc(o.route, func(w http.ResponseWriter, r *http.Request) {
		watched := &watchedWriter{ResponseWriter: w}
		err := handle(watched, r)
		switch {
		case err == nil || watched.done:
		case watched.written:
			panic(http.ErrAbortHandler)
		default:
			writeError(w, err)
		}
	})
}

func (s *Server) content(v any) map[string]*huma.MediaType {
	if mediaType, ok := v.(string); ok {
		return map[string]*huma.MediaType{mediaType: {}}
	}
	return map[string]*huma.MediaType{"application/json": {Schema: s.OpenAPI().Components.Schemas.Schema(reflect.TypeOf(v), true, "")}}
}
