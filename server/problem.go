package server

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"frost/engine"
)

const problemType = "application/problem+json"

// retryAfter has the seconds to wait out each kind of overload.
var retryAfter = map[int]string{http.StatusServiceUnavailable: "1", http.StatusTooManyRequests: "60"}

// problem is an RFC 9457 problem object. It has no type member, which means
// "about:blank": the status says what kind of problem it is.
type problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func (p *problem) Error() string { return p.Detail }

func refuse(status int, format string, args ...any) *problem {
	return &problem{Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...)}
}

// explain says what a client may know of err. Anything unexpected goes to the log alone.
func (s *Server) explain(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		return refuse(routing.Code, "no route has this method and path; %s/openapi.json lists them", apiPrefix)
	}
	if errors.Is(err, engine.ErrMemory) {
		return refuse(http.StatusUnprocessableEntity, "the server lacks the memory for this working size; ask for a smaller size")
	}
	if known := s.explainData(err); known != nil {
		return known
	}
	s.config.Log.Error("request failed", "error", err)
	return refuse(http.StatusInternalServerError, "the server failed; its log has the cause")
}

func (s *Server) writeProblem(err error, c echo.Context) {
	if c.Request().Context().Err() != nil {
		return // the client has left
	}
	problem := s.explain(err)
	if c.Response().Committed {
		return
	}
	if seconds, passing := retryAfter[problem.Status]; passing {
		c.Response().Header().Set(echo.HeaderRetryAfter, seconds)
	}
	c.Response().Header().Set(echo.HeaderContentType, problemType)
	_ = c.JSON(problem.Status, problem) // nobody is left to tell of a failed write
}

func withStack(_ echo.Context, err error, stack []byte) error {
	return fmt.Errorf("panic: %w\n%s", err, stack)
}
