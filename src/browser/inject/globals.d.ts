/** Tells the driver whether real input reached its target. */
declare function casebookInput(fate: 'landed' | 'swallowed'): void;

/** Tells the driver of a recording what a person did, as JSON. */
declare function casebookRecord(report: string): void;

declare const domAccessibilityApi: {
  computeAccessibleName(element: Element, options: { computedStyleSupportsPseudoElements: boolean }): string;
};

/** What the driver calls. A call of what only `rare/` defines makes it load that code and try again. */
declare const casebook: {
  findForRarePurpose(query: Query, scopes: Scope[] | null): Match[];
  withoutEchoes(matches: Match[]): Match[];
  exposed(): string;
  choiceIn(list: Element): string;
  showsOptions(list: Element): boolean;
};

interface Axe {
  getRules(tags: string[]): unknown[];
  run(
    context: unknown,
    options: unknown,
  ): Promise<{ violations: { id: string; help: string; nodes: { target: (string | string[])[] }[] }[] }>;
}

interface Window {
  /** Once the driver has loaded it. Until then, an element with that id may stand here. */
  axe?: Axe;
}
