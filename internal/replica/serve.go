package replica

import (
	"context"
	"net/http"
)

const (
	headerService = "Toolgate-Replica-Service"
	headerFrom    = "Toolgate-Replica-From"
)

// Handle has a handler take the requests that other replicas send to a service. Use it before [Set.Join].
func (s *Set) Handle(service string, handler http.Handler) {
	if s != nil {
		s.services[service] = handler
	}
}

func (s *Set) serve(w http.ResponseWriter, r *http.Request) {
	service := r.Header.Get(headerService)
	handler := s.services[service]
	if handler == nil {
		http.Error(w, "The replica is of a release that has no service "+service+".", http.StatusNotImplemented)
		return
	}
	staying := s.leaving
	if from := s.members.Load().peers[r.Header.Get(headerFrom)]; from != nil {
		staying = from.staying
	}
	delete(r.Header, headerService)
	delete(r.Header, headerFrom)
	handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), stayingKey{}, staying)))
}

type stayingKey struct{}

// Draining returns what ends an endless answer: own or, for a request that another
// replica has passed on, the first of the two beginning to leave.
func Draining(ctx context.Context, own <-chan struct{}) <-chan struct{} {
	if staying, passedOn := ctx.Value(stayingKey{}).(context.Context); passedOn {
		return staying.Done()
	}
	return own
}
