package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Error is a request that GitHub refused or did not answer.
type Error struct {
	Status    int // 0 if there was no answer
	Message   string
	Temporary bool      // the same request may work later
	RetryAt   time.Time // the end of a rate limit, before which no request may be made
}

func (e *Error) Error() string { return "GitHub: " + e.Message }

// Refused reports whether err says that GitHub will not do what was asked, however often we ask.
func Refused(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && !failure.Temporary && failure.Status != http.StatusUnauthorized
}

// HasStatus reports whether err is an answer with that HTTP status.
func HasStatus(err error, status int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Status == status
}

// failure explains an answer for which gh failed. GraphQL reports its errors with status 200.
func (r response) failure(stderr string) *Error {
	var body struct {
		Message string
		Errors  []struct{ Type, Message, Field, Code string }
	}
	_ = json.Unmarshal(r.body, &body) // a proxy's error page is not JSON, and stderr then says enough
	var reasons []string
	if body.Message != "" {
		reasons = append(reasons, body.Message)
	}
	typed := false
	for _, e := range body.Errors {
		reasons, typed = append(reasons, cmp.Or(e.Message, e.Field+" is "+e.Code)), typed || e.Type != ""
	}
	failure := &Error{Status: r.status, Message: cmp.Or(strings.Join(reasons, ": "), stderr)}
	failure.RetryAt = r.retryAt(failure.Message)
	// A success that gh calls a failure was cut short, or is a query that timed out, which has no type.
	failure.Temporary = r.status < http.StatusMultipleChoices && !typed || r.status >= http.StatusInternalServerError || !failure.RetryAt.IsZero()
	return failure
}

// retryAt follows GitHub's rules for rate limits: Retry-After first, then the reset
// time of a spent quota, and otherwise at least a minute.
func (r response) retryAt(message string) time.Time {
	if seconds, err := strconv.Atoi(r.header.Get("Retry-After")); err == nil {
		return time.Now().Add(time.Duration(seconds) * time.Second)
	}
	if reset, err := strconv.ParseInt(r.header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && r.header.Get("X-Ratelimit-Remaining") == "0" {
		return time.Unix(reset, 0)
	}
	if r.status == http.StatusTooManyRequests || strings.Contains(strings.ToLower(message), "rate limit") {
		return time.Now().Add(time.Minute)
	}
	return time.Time{}
}
