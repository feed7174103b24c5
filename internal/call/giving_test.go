package call

import (
	"log/slog"
	"runtime"
	"testing"
	"time"
	"weak"

	"toolgate/internal/config"
	"toolgate/internal/store/storetest"
)

func TestAGivenOutcomeIsKeptOnlyForTransactionsThatMayNotSeeItStored(t *testing.T) {
	l := NewLog(storetest.SQLite(t), nil, config.Limits{}.WithDefaults, slog.New(slog.DiscardHandler))
	give := func(id string) (during *given) {
		l.Giving(id)
		if during = l.giving.mark(); !l.giving.since(during, id) {
			t.Errorf("%s is not known as given before that is stored", id)
		}
		if err := l.Collect(t.Context(), id); err != nil {
			t.Fatal(err)
		}
		return during
	}
	early := give("a")
	give("b")
	if !l.giving.since(early, "a") || !l.giving.since(early, "b") || l.giving.since(early, "c") {
		t.Error("a transaction from before the commits is not told of just those two")
	}
	if late := l.giving.mark(); l.giving.since(late, "a") || l.giving.since(late, "b") {
		t.Error("a stored outcome is still kept for a later transaction")
	}
	kept := weak.Make(early)
	if runtime.GC(); kept.Value() != nil {
		t.Error("an id outlives the last transaction that needs it")
	}
	runtime.KeepAlive(l)
}

func TestAGivenOutcomeThatIsNeverStoredIsKeptWhileARepeatCouldFetchIt(t *testing.T) {
	var g giving
	now := time.Now()
	g.add("a", now)
	for _, age := range []time.Duration{collectWindow, collectWindow + 1} {
		if g.forget(now.Add(age)); g.since(g.mark(), "a") != (age == collectWindow) {
			t.Errorf("after %v it is kept: %t", age, age != collectWindow)
		}
	}
}
