/** Tells a tool from a module's other exports, whichever copy of this package defined it. */
export const brand = Symbol.for("dev.toolgate/tool");
