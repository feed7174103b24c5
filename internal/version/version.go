// Package version names this build to its peers.
package version

// Number is what the gateway and the connector report about themselves.
const Number = "0.1.0"
