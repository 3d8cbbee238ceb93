// Editors of rich text, of which `fill` can repeat only the words and the line breaks.

const FORMATTING = `b,strong,i,em,u,s,strike,sub,sup,mark,font,code,a,img,pre,blockquote,li,table,h1,h2,h3,h4,h5,h6,
  [style*=color],[style*=font],[style*=align],[class*=align]`;

/** @param {Element} field */
function isRich(field) {
  return field instanceof HTMLElement && field.isContentEditable;
}

/** One for each paragraph, where `innerText` would add empty ones. @param {Element} block @returns {string[]} */
function typedLinesOf(block) {
  const keepsSpaces = getComputedStyle(block).getPropertyValue('white-space-collapse') !== 'collapse';
  const lines = [];
  let line = '';
  for (const child of block.childNodes) {
    if (child instanceof Text) line += keepsSpaces ? child.data : child.data.replace(/[ \t\n]+/g, ' ');
    if (!(child instanceof HTMLElement) || !isRendered(child)) continue;
    const isBreak = child.localName === 'br';
    if (!isBreak && /^(inline|contents)/.test(getComputedStyle(child).display)) line += child.innerText;
    else {
      if (isBreak || line.trim()) lines.push(line);
      lines.push(...typedLinesOf(child));
      line = '';
    }
  }
  return line.trim() || (line && !lines.length) ? [...lines, line] : lines;
}

/** What `fill` has to type for a field to hold what it does. @param {Element} field */
function textIn(field) {
  if (!isRich(field)) return valueIn(field);
  const lines = typedLinesOf(field).map((line) => line.replace(/[\u200b\ufeff]/g, '').replace(/\n$/, ''));
  return lines.join('\n').replaceAll('\u00a0', ' ').replace(/\n+$/, '');
}

/** The editor that was last typed into. Its toolbar formats it without any input event. @type {Element | null} */
let lastEditor = null;
const editorWatcher = new MutationObserver(() => lastEditor && noteFormatting(lastEditor));

/** @param {Element} field */
function noteFormatting(field) {
  editorWatcher.disconnect();
  lastEditor = isRich(field) ? field : null;
  if (!lastEditor) return;
  editorWatcher.observe(field, { childList: true, subtree: true });
  if (field.querySelector(FORMATTING))
    report('notice', '`fill` types plain text, so the formatting in this editor is not recorded.');
}
