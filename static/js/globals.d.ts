// The part of htmx that the pages use, and the events that they hear.

interface Htmx {
  ajax(verb: string, url: string, context: { source?: Element; target?: string | Element; swap?: string; values?: object }): Promise<void>;
  process(element: Element): void;
  trigger(element: Element, name: string): void;
}

interface HtmxDetail {
  elt: HTMLElement;
  target: HTMLElement;
  xhr: XMLHttpRequest;
  path: string;
  headers: Record<string, string>;
  formData: FormData;
  question: string | null;
  issueRequest(isConfirmed: boolean): void;
  shouldSwap: boolean;
  selectOverride?: string;
  swapOverride?: string;
  serverResponse: string;
}

type PageEvents = DocumentEventMap & Record<`htmx:${string}`, CustomEvent<HtmxDetail>>;

interface DocumentEventMap {
  refused: CustomEvent<{ status: number; body: string; source?: HTMLElement }>;
  /** An action has changed files. */
  changed: CustomEvent<{ open?: string; select: string[] }>;
}
