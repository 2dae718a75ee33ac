// The Streamlit component that puts one of our elements on a page and passes its properties on.
// Streamlit runs this file from a blob, so the element's module is imported by its full address.

export default async function mount({ parentElement, data, setTriggerValue }) {
  await import(`${location.origin}/scripts/${data.element}.js`);
  const tag = `smilereel-${data.element}`;
  const element =
    parentElement.querySelector(tag) ?? parentElement.appendChild(document.createElement(tag));
  element.receive(data, (event) => setTriggerValue("event", event));
}
