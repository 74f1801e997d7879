// More objects than Plotly can draw as markers, painted into an image of the part in view.
// Plotly's WebGL markers take many seconds to draw on a computer with no graphics card.

function rasterImage(objects, [x, y], coloring, view) {
  const canvas = element("canvas", {
    width: view.width * devicePixelRatio,
    height: view.height * devicePixelRatio,
  });
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  const size = markerSize(objects.length);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.globalAlpha = size < 4 ? 0.6 : 0.9;
  for (const at of coloring.order(objects)) {
    const [across, up] = view.toPixels([x[objects[at]], y[objects[at]]]);
    pen.fillStyle = coloring.color(objects[at]);
    if (size < 3) {
      pen.fillRect(across - size / 2, view.height - up - size / 2, size, size);
    } else {
      pen.beginPath();
      pen.arc(across, view.height - up, size / 2, 0, 2 * Math.PI);
      pen.fill();
    }
  }
  const [[left, right], [bottom, top]] = view.ranges;
  const place = { xref: "x", yref: "y", x: left, y: top, sizex: right - left, sizey: top - bottom };
  return { ...place, source: canvas.toDataURL(), sizing: "stretch", layer: "below" };
}
