package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

type apiParameter struct {
	Name, In string
	Ref      string `json:"$ref"`
}

type apiOperation struct {
	Parameters []apiParameter
	Responses  map[string]struct{ Content map[string]json.RawMessage }
}

var apiDocument = sync.OnceValue(func() (document struct {
	Paths      map[string]map[string]apiOperation
	Components struct {
		Parameters map[string]apiParameter
		Schemas    map[string]struct{ Required []string }
	}
}) {
	must(0, json.Unmarshal(openAPI, &document))
	return document
})

var (
	schemaMutex sync.Mutex
	schemas     = sync.OnceValue(func() *jsonschema.Compiler {
		compiler := jsonschema.NewCompiler()
		must(0, compiler.AddResource("api", must(jsonschema.UnmarshalJSON(bytes.NewReader(openAPI)))))
		return compiler
	})
)

// documentedRoute spells a route of Echo's as the document does.
func documentedRoute(route string) string {
	return strings.NewReplacer(":id", "{id}", ":name", "{name}", "*", "{file}").Replace(strings.TrimPrefix(route, apiPrefix))
}

// wantDocumented is run on every successful reply that any test gets.
func (r running) wantDocumented(t *testing.T, request *http.Request, reply response) {
	t.Helper()
	if reply.status >= http.StatusMultipleChoices || reply.status == http.StatusPartialContent || !strings.HasPrefix(request.URL.Path, apiPrefix) {
		return
	}
	c := r.router.NewContext(request, nil)
	r.router.Router().Find(request.Method, request.URL.Path, c)
	route, method, status := documentedRoute(c.Path()), strings.ToLower(request.Method), fmt.Sprint(reply.status)
	documented, ok := apiDocument().Paths[route][method].Responses[status]
	mediaType, _, _ := mime.ParseMediaType(reply.header.Get("Content-Type"))
	if !ok || mediaType != "" && documented.Content[mediaType] == nil {
		t.Errorf("openapi.json does not give %s %s the reply %s %s", method, route, status, mediaType)
	} else if mediaType == "application/json" {
		schemaMutex.Lock()
		defer schemaMutex.Unlock()
		pointer := fmt.Sprintf("api#/paths/%s/%s/responses/%s/content/application~1json/schema", url.PathEscape(strings.ReplaceAll(route, "/", "~1")), method, status)
		if err := must(schemas().Compile(pointer)).Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(reply.body)))); err != nil {
			t.Errorf("%s %s departs from openapi.json: %v", method, route, err)
		}
	}
}

func wantSameNames(t *testing.T, what string, documented, actual []string) {
	t.Helper()
	documented, actual = slices.Sorted(slices.Values(documented)), slices.Sorted(slices.Values(actual))
	if !slices.Equal(documented, actual) {
		t.Errorf("openapi.json has the %s %v, but the server has %v", what, documented, actual)
	}
}

// apiRoutes lists the router's routes like "GET /jobs/{id}".
func (r running) apiRoutes() (routes []string) {
	for _, route := range r.router.Routes() {
		if strings.HasPrefix(route.Path, apiPrefix) {
			routes = append(routes, route.Method+" "+documentedRoute(route.Path))
		}
	}
	return routes
}

func TestOpenAPIMatchesTheRouter(t *testing.T) {
	queries := map[string][]string{
		"POST /translate": translateParameters, "POST /models": modelUploadParameters, "POST /datasets": datasetUploadParameters,
		"GET /datasets": pageParameters, "GET /jobs": jobListParameters, "GET /jobs.csv": jobListParameters,
		"GET /jobs/{id}/events": eventParameters, "GET /preview": {"token"},
	}
	var documented []string
	for path, methods := range apiDocument().Paths {
		for method, operation := range methods {
			route, names := strings.ToUpper(method)+" "+path, map[string][]string{}
			for _, parameter := range operation.Parameters {
				if shared, ok := strings.CutPrefix(parameter.Ref, "#/components/parameters/"); ok {
					parameter = apiDocument().Components.Parameters[shared]
				}
				names[parameter.In] = append(names[parameter.In], parameter.Name)
			}
			wantSameNames(t, "query of "+route, names["query"], queries[route])
			wantSameNames(t, "path parameters of "+route, names["path"], strings.Fields(regexp.MustCompile(`(^|})[^{]*({|$)`).ReplaceAllString(path, " ")))
			documented = append(documented, route)
		}
	}
	wantSameNames(t, "routes", documented, start(t).apiRoutes())
}

func TestOpenAPIMatchesTheReplies(t *testing.T) {
	type object = map[string]any
	server := start(t)
	get := func(path string) response { return server.call(t, "GET "+apiPrefix+path, nil, nil) }
	if !bytes.Equal(get("/openapi.json").body, openAPI) {
		t.Error("another document is served")
	}
	for name, reply := range map[string]object{
		"Health":  decodeJSON[object](t, get("/health")),
		"Limits":  decodeJSON[struct{ Limits object }](t, get("/health")).Limits,
		"Model":   decodeJSON[struct{ Models []object }](t, get("/models")).Models[0],
		"Problem": decodeJSON[object](t, get("/nothing")),
	} {
		wantSameNames(t, name+" members", apiDocument().Components.Schemas[name].Required, slices.Collect(maps.Keys(reply)))
	}
}
