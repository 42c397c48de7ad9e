// Pans and zooms the drawing: by dragging, with the wheel, and to where the page wants to look.

/* exported Camera */

const MARGIN = 24;
const READABLE_SCALE = 0.75;
const DRAG_THRESHOLD = 4;

class Camera {
  // Moves `content` within `surface`. `onClick` gets the element under a press that was no drag.
  constructor(surface, content, onClick) {
    Object.assign(this, {surface, content, x: 0, y: 0, scale: 1, isWhereUserPutIt: false});
    surface.addEventListener('wheel', event => this.zoom(event), {passive: false});
    surface.addEventListener(
        'pointerdown', event => event.button === 0 && this.drag(event, onClick));
  }

  get bounds() {
    return this.surface.getBoundingClientRect();
  }

  moveTo(x, y, scale = this.scale) {
    Object.assign(this, {x, y, scale});
    this.content.setAttribute('transform', `translate(${x} ${y}) scale(${scale})`);
  }

  drag(press, onClick) {
    const start = {x: this.x, y: this.y};
    let hasMoved = false;
    this.surface.setPointerCapture(press.pointerId);
    this.surface.onpointermove = event => {
      const [dx, dy] = [event.clientX - press.clientX, event.clientY - press.clientY];
      hasMoved = hasMoved || Math.hypot(dx, dy) > DRAG_THRESHOLD;
      if (!hasMoved) return;
      this.isWhereUserPutIt = true;
      this.moveTo(start.x + dx, start.y + dy);
    };
    this.surface.onpointerup = this.surface.onpointercancel = event => {
      this.surface.onpointermove = this.surface.onpointerup = this.surface.onpointercancel = null;
      if (!hasMoved && event.type === 'pointerup') onClick(press.target);
    };
  }

  // The point under the pointer stays there.
  zoom(event) {
    event.preventDefault();
    const steps = event.deltaY / (event.ctrlKey ? 100 : 500);  // A pinch comes with ctrlKey.
    const scale = Math.min(Math.max(this.scale * Math.exp(-steps), 0.005), 3);
    const [x, y] = [event.clientX - this.bounds.left, event.clientY - this.bounds.top];
    const ratio = scale / this.scale;
    this.isWhereUserPutIt = true;
    this.moveTo(x - (x - this.x) * ratio, y - (y - this.y) * ratio, scale);
  }

  scaleThatFits({width, height}) {
    return Math.min(
        (this.bounds.width - 2 * MARGIN) / width, (this.bounds.height - 2 * MARGIN) / height, 1);
  }

  fit(drawing) {
    const scale = this.scaleThatFits(drawing);
    this.isWhereUserPutIt = false;
    this.moveTo((this.bounds.width - drawing.width * scale) / 2, MARGIN, scale);
  }

  // Shows all of the drawing if it could still be read, and otherwise the part around a box.
  open(drawing, box) {
    this.fit(drawing);
    if (this.scale >= READABLE_SCALE) return;
    const scale = READABLE_SCALE;
    const {width, height} = this.bounds;
    const around = (middle, length, room) => length * scale < room ?
        (room - length * scale) / 2 :
        Math.min(Math.max(room / 2 - middle * scale, room - MARGIN - length * scale), MARGIN);
    this.moveTo(
        around(box.x + box.width / 2, drawing.width, width), around(box.y, drawing.height, height),
        scale);
  }

  sees({width, height}) {
    return this.x < this.bounds.width && this.x + width * this.scale > 0 &&
        this.y < this.bounds.height && this.y + height * this.scale > 0;
  }

  // Where a box's corner is on the surface.
  pointOf(box) {
    return {x: this.x + box.x * this.scale, y: this.y + box.y * this.scale};
  }

  put(box, point) {
    this.moveTo(point.x - box.x * this.scale, point.y - box.y * this.scale);
  }

  reveal(box) {
    const {x, y} = this.pointOf(box);
    const {width, height} = this.bounds;
    const isInSight =
        x > 0 && y > 0 && x + box.width * this.scale < width && y + 2 * MARGIN < height;
    if (isInSight && this.scale >= READABLE_SCALE) return;
    this.scale = Math.max(this.scale, READABLE_SCALE);
    this.isWhereUserPutIt = true;
    this.put(box, {x: (width - box.width * this.scale) / 2, y: height / 2});
  }
}
