// Upload many videos and photos, one after another. It goes on while other pages are open.

import { PageElement, address, explain, headersFor, make } from "./element.js";

const uploads = []; // {file, url, who, row, isDone}
let isSending = false;
let onFinished = () => {};

addEventListener("beforeunload", (event) => isSending && event.preventDefault());

customElements.define("smilereel-uploader", class extends PageElement {
  build() {
    this.innerHTML = `
      <label class="drop">Drop videos and photos here, or choose them
        <input type="file" multiple>
        <small class="note limit"></small></label>
      <label class="row">Put photos in the album <input class="album" type="text" maxlength="60"></label>
      <ul class="uploads"></ul>`;
    const chooser = this.querySelector("[type=file]");
    chooser.accept = this.props.suffixes.join(",");
    chooser.onchange = () => {
      this.add([...chooser.files]);
      chooser.value = "";
    };
    this.part("drop").ondragover = (event) => event.preventDefault();
    this.part("drop").ondrop = (event) => {
      event.preventDefault();
      this.add([...event.dataTransfer.files]);
    };
    this.part("album").value = this.props.album;
    this.part("limit").textContent = `Up to ${this.props.megabytes.toLocaleString()} MB each`;
    this.part("uploads").append(...uploads.map(({ row }) => row));
    onFinished = () => this.isConnected && this.tellPage("changed");
  }

  async add(files) {
    await this.named();
    const { megabytes } = this.props;
    for (const file of files) {
      const url = address("upload", { file: file.name, album: this.part("album").value });
      const row = make("li", {}, make("span", {}, file.name), make("span", {}, "Waiting"));
      const upload = { file, url, row, who: this.who };
      uploads.push(upload);
      this.part("uploads").append(row);
      if (file.size > megabytes * 1e6) finish(upload, `Over the limit of ${megabytes} MB`, true);
    }
    sendAll();
  }
});

async function sendAll() {
  if (isSending) return;
  isSending = true;
  for (let upload; (upload = uploads.find(({ isDone }) => !isDone)); ) await send(upload);
  isSending = false;
  onFinished();
}

/** Only XMLHttpRequest says how much of a body has gone. */
function send(upload) {
  const request = new XMLHttpRequest();
  request.open("PUT", upload.url);
  for (const header of Object.entries(headersFor(upload.who))) request.setRequestHeader(...header);
  request.upload.onprogress = ({ loaded, total }) => {
    upload.row.lastChild.textContent = `${Math.round((100 * loaded) / total)}%`;
  };
  request.send(upload.file);
  return new Promise((done) => {
    request.onloadend = () => {
      const { status, responseText } = request;
      if (status === 200) finish(upload, JSON.parse(responseText));
      else finish(upload, status ? explain(status, responseText) : "The connection was lost", true);
      done();
    };
  });
}

function finish(upload, outcome, isProblem = false) {
  upload.isDone = true;
  upload.row.lastChild.textContent = outcome;
  upload.row.lastChild.className = isProblem ? "problem" : "note";
}
