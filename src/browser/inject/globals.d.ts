/** Tells the driver whether real input reached its target. */
declare function casebookInput(fate: 'landed' | 'swallowed'): void;

declare const domAccessibilityApi: {
  computeAccessibleName(element: Element, options: { computedStyleSupportsPseudoElements: boolean }): string;
};
