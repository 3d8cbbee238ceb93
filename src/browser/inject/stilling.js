// Ends what moves in a document, for as long as it poses.

/** What takes this long to vanish is a message or its countdown, and no mere effect. */
const LINGERING = 1500;

/** Holds an animation half-way if it slowly takes its element away, which its end would do for good.
 * @param {Animation} animation @param {number} end */
function holdIfLingering(animation, end) {
  const { effect, currentTime, playbackRate } = animation;
  if (end < LINGERING || !(effect instanceof KeyframeEffect) || !effect.target) return false;
  const resume = () => Object.assign(animation, { currentTime, playbackRate });
  Object.assign(animation, { playbackRate: 0, currentTime: end - 0.01 });
  const { width, height } = effect.target.getBoundingClientRect();
  const isSplashScreen = width * height >= (innerWidth * innerHeight) / 2;
  const bar = effect.pseudoElement && getComputedStyle(effect.target, effect.pseudoElement);
  const vanishes = bar ? parseFloat(bar.width) < 1 : !isVisible(effect.target) && !isSplashScreen;
  animation.currentTime = end / 2;
  if (vanishes) pose.undo.push(resume);
  else resume();
  return vanishes;
}

/** Ends what moves: at its end if it has one, and otherwise at its start. */
function stillAnimations() {
  const roots = [document, ...shadowsBelow(document)];
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    if (animation.playState !== 'running' || !animation.playbackRate || !(animation.timeline instanceof DocumentTimeline)) continue;
    const end = Number(animation.effect?.getComputedTiming().endTime);
    if (Number.isFinite(end)) {
      if (!holdIfLingering(animation, end)) animation.finish();
    } else {
      animation.cancel();
      pose.undo.push(() => animation.play());
    }
  }
  for (const element of roots.flatMap((root) => [...root.querySelectorAll('video,svg:has(animate,animateTransform,animateMotion)')])) {
    if (element instanceof SVGSVGElement && !element.animationsPaused()) {
      element.pauseAnimations();
      element.setCurrentTime(0);
      pose.undo.push(() => element.unpauseAnimations());
    } else if (element instanceof HTMLVideoElement && !element.paused) {
      element.pause();
      pose.undo.push(() => void element.play().catch(() => {}));
    }
  }
}

function hideCaret() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  if (focused?.matches(FIELDS)) restyle(focused, { caretColor: 'transparent' });
}

/** False if some are still on their way after `patience`. @param {number} patience */
async function fontsAndImagesArrive(patience) {
  // Only a layout asks for the fonts that new text needs.
  document.documentElement.getBoundingClientRect();
  const images = /** @type {HTMLImageElement[]} */ (selectAll('img'));
  const pending = images.filter((image) => !image.complete && image.checkVisibility());
  if (!pending.length && document.fonts.status === 'loaded') return true;
  const arrival = Promise.allSettled([document.fonts.ready, ...pending.map((image) => image.decode())]);
  return Promise.race([arrival.then(() => true), pause(patience).then(() => false)]);
}

/** They show their `alt`. */
function brokenImages() {
  return /** @type {HTMLImageElement[]} */ (selectAll('img')).filter((image) => !image.naturalWidth && image.checkVisibility());
}
