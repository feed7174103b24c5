package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/ext"

	"toolgate/internal/config"
	"toolgate/internal/tool"
)

// maxRuleCost stops a rule over huge arguments after some tens of milliseconds.
const maxRuleCost = 100_000

// environment is what a rule may speak of. Times keep their own zone, so that
// now.getHours() is the installation's hour.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	object := cel.MapType(cel.StringType, cel.DynType)
	return cel.NewEnv(
		cel.Variable("args", object), cel.Variable("context", object),
		cel.Variable("agent", cel.StringType), cel.Variable("now", cel.TimestampType),
		cel.DefaultUTCTimeZone(false), cel.CrossTypeNumericComparisons(true), cel.OptionalTypes(), ext.Strings(),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
	)
})

// A Rule is a condition and the right that it gives. It is compiled when first used.
type Rule struct {
	config.Rule
	compiled func() (compiled, error)
}

type compiled struct {
	program   cel.Program
	arguments []string
}

// NewRule returns the rule for a spec.
func NewRule(spec config.Rule) *Rule {
	return &Rule{Rule: spec, compiled: sync.OnceValues(func() (compiled, error) { return compile(spec.When) })}
}

// Arguments returns the names that the rule reads from args, or why it is no rule.
func (r *Rule) Arguments() ([]string, error) {
	c, err := r.compiled()
	return c.arguments, err
}

// Decides reports whether the rule decides a call. One that cannot be evaluated
// never frees a call: it counts as matched unless it allows.
func (r *Rule) Decides(facts *Facts) (decides, failed bool) {
	matches, err := r.matches(facts)
	if err != nil {
		return r.Then != tool.Allow, true
	}
	return matches, false
}

func (r *Rule) matches(facts *Facts) (bool, error) {
	c, err := r.compiled()
	if err != nil {
		return false, err
	}
	value, _, err := c.program.Eval(facts.variables())
	if err != nil {
		return false, err
	}
	matches, ok := value.(types.Bool)
	if !ok {
		return false, errors.New("it is neither true nor false")
	}
	return bool(matches), nil
}

// A Decision is the right that one call has.
type Decision struct {
	Right tool.Right
	// Rule names the rule that decided, and any skipped on the way. It is empty
	// if the grant's own right simply held.
	Rule string
}

// Decide applies the first rule that decides, or else the grant's right.
func (g *Grant) Decide(facts *Facts) Decision {
	var notes []string
	for i, rule := range g.rules {
		decides, failed := rule.Decides(facts)
		switch note := fmt.Sprintf("rule %d: %s", i+1, rule.When); {
		case decides && failed:
			notes = append(notes, note+" (could not be evaluated, so taken as matched)")
		case failed:
			notes = append(notes, note+" (could not be evaluated, so skipped)")
		case decides:
			notes = append(notes, note)
		}
		if decides {
			return Decision{Right: rule.Then, Rule: strings.Join(notes, "; ")}
		}
	}
	return Decision{Right: g.Right, Rule: strings.Join(notes, "; ")}
}

func compile(condition string) (compiled, error) {
	env, err := environment()
	if err != nil {
		return compiled{}, err
	}
	if strings.TrimSpace(condition) == "" {
		return compiled{}, errors.New("is needed: a condition such as args.price <= 5000")
	}
	checked, issues := env.Compile(condition)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return compiled{}, fmt.Errorf("at character %d: %s; a rule is CEL over args, context, agent and now",
			first.Location.Column()+1, strings.TrimSuffix(first.Message, " (in container '')"))
	}
	if kind := checked.OutputType(); !kind.IsExactType(cel.BoolType) && !kind.IsExactType(cel.DynType) {
		return compiled{}, fmt.Errorf("must be true or false, and is of the type %s", kind)
	}
	program, err := env.Program(checked, cel.CostLimit(maxRuleCost))
	return compiled{program: program, arguments: argumentsIn(checked.NativeRep().Expr())}, err
}

// argumentsIn finds args.name, args.?name, args["name"] and "name" in args.
func argumentsIn(condition ast.Expr) (names []string) {
	isArgs := func(e ast.Expr) bool { return e.Kind() == ast.IdentKind && e.AsIdent() == "args" }
	pair := func(object, key ast.Expr) {
		if name, isText := key.AsLiteral().(types.String); isText && isArgs(object) {
			names = append(names, string(name))
		}
	}
	ast.PreOrderVisit(condition, ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.SelectKind && isArgs(e.AsSelect().Operand()) {
			names = append(names, e.AsSelect().FieldName())
		}
		switch call := e.AsCall(); call.FunctionName() {
		case operators.Index, operators.OptIndex, operators.OptSelect:
			pair(call.Args()[0], call.Args()[1])
		case operators.In:
			pair(call.Args()[1], call.Args()[0])
		}
	}))
	slices.Sort(names)
	return slices.Compact(names)
}
