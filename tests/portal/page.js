// The behaviour of the stand-in portal's pages.

/** @param {string} selector @param {ParentNode} within @returns {any[]} */
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const say = (/** @type {string} */ text) => (all('[role=status]')[0].textContent = text);

/** @param {string} type @param {string} selector @param {(element: any, event: Event) => unknown} handle */
function on(type, selector, handle) {
  addEventListener(type, (event) => {
    const element = /** @type {Element} */ (event.target).closest(selector);
    if (element) handle(element, event);
  });
}

/** Shows the refusal, or else the page anew. @param {string} method @param {string} path @param {object} [body] */
async function change(method, path, body) {
  const answer = await fetch(`api/${path}`, { method, body: JSON.stringify(body) });
  if (answer.ok) location.reload();
  else say((await answer.json()).error);
}

/** @param {File} file */
const linesOf = async (file) => (await file.text()).split('\n').filter(Boolean);

on('click', '[data-show]', ({ dataset: { show, parent } }) => {
  const [shown] = all(`#${show}`);
  if (parent) all('[name=parent]')[0].value = parent;
  if (show === 'add') all('[data-beside-form]').forEach((list) => (list.hidden = true));
  if (shown instanceof HTMLDialogElement) shown.showModal();
  else shown.hidden = false;
});
on('click', '[data-close]', (button) => button.closest('dialog').close());
on('click', '[data-say]', ({ dataset }) => say(dataset.say));
on('click', '[data-get]', ({ dataset }) => fetch(dataset.get));
on('click', '[data-edit]', () => all('[data-editable]').forEach((input) => (input.readOnly = false)));
on('click', '[data-shy]', (input) => input.blur());
on('mouseover', '[data-hint]', ({ dataset }) => say(dataset.hint));
on('click', '[role=treeitem]', (item) => {
  const others = item.closest('[data-cascade]') ? all('[role=treeitem]', item) : [];
  for (const each of [item, ...others]) each.ariaSelected = 'true';
});

on('click', '[data-delete]', ({ dataset }) => {
  all('[data-confirm]')[0].dataset.confirm = dataset.delete;
  all('#confirmation')[0].showModal();
});
on('click', '[data-confirm]', (button) => {
  button.closest('dialog').close();
  change('DELETE', button.dataset.confirm);
});

on('submit', '[data-post], [data-patch]', async (form, event) => {
  event.preventDefault();
  const data = new FormData(form);
  /** @type {Record<string, any>} */
  const { file, list, ...record } = Object.fromEntries(data);
  if (file instanceof File) Object.assign(record, { name: file.name, content: await file.text() });
  else record.file = file;
  if (list)
    Object.assign(record, {
      serials: [...data.getAll('serials'), ...(await linesOf(list))],
      tasks: data.getAll('tasks'),
    });
  if (form.dataset.post) change('POST', form.dataset.post, record);
  else change('PATCH', 'settings/saved', record);
});

on('change', '[data-import]', async ({ files, dataset }) => {
  all('output')[0].textContent = `${(await linesOf(files[0])).length - dataset.import} imported`;
});
on('input', '[data-pattern]', ({ value, dataset, parentElement: label }) => {
  if (!label.nextElementSibling?.matches('small')) label.after(document.createElement('small'));
  label.nextElementSibling.textContent = new RegExp(dataset.pattern).test(value) ? '' : dataset.objection;
});
on('input', 'input', ({ name }) => all(`[data-cleared-by="${name}"]`).forEach((input) => (input.value = '')));

/** @param {HTMLInputElement} input */
function filter({ value, dataset }) {
  const [table] = all('table').filter((each) => !each.closest('dialog'));
  const column = all('th', table).findIndex((heading) => heading.textContent === dataset.filter);
  for (const row of table.tBodies[0].rows)
    row.hidden = value !== 'All' && !row.cells[column].textContent.includes(value);
  if (dataset.keep) sessionStorage.setItem(dataset.keep, value);
}
on('input', '[data-filter]', filter);
for (const select of all('[data-keep]')) {
  select.value = sessionStorage.getItem(select.dataset.keep) ?? 'All';
  filter(select);
}
