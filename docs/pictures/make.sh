#!/usr/bin/env bash
# Makes every picture in the README and the docs: uv run docs/pictures/make.sh
set -euo pipefail
cd "$(dirname "$0")"

frames=()
for commands in step step step "goto 150" "goto 400" "goto 800" "goto 1400" "goto 2145" "goto 3000" "goto 4145" step step; do
  frames+=(--then "$commands")
done
tdtui shot cliff "${frames[@]}" --seconds 1.2 -o cliff.svg --force
tdtui shot cliff --do "step 149" -o update.svg --force
tdtui shot sarsa --slide 5 --theme light --size 90x28 -o slide.svg --force

scratch=$(mktemp -d)
cp ../../tests/data/programs/max_in_sarsa.py "$scratch/my_sarsa.py"
tdtui watch "$scratch/my_sarsa.py" -a sarsa --report --save "$scratch/run.tdtui" >/dev/null || [ $? = 1 ]
tdtui shot "$scratch/run.tdtui" --size 120x33 -o watch.svg --force

# The first ten minutes. Its program, and the line that corrects it, come from the page itself.
tdtui shot cliff -o first-start.svg --force
tdtui shot cliff --do "step 3" -o first-step.svg --force
tdtui shot cliff --do "goto episode 500" -o first-learnt.svg --force
watched() {
  tdtui watch "$scratch/my_sarsa.py" -a sarsa --report --save "$scratch/run.tdtui" --force >/dev/null || [ $? = 1 ]
  tdtui shot "$scratch/run.tdtui" "$@" --force
}
sed -n '/^import gymnasium/,/^```/{/^```/d;p}' ../first-ten-minutes.md >"$scratch/my_sarsa.py"
watched -o first-mistake.svg
sed -i.wrong "s/^ *ahead = .*/$(sed -n 's/^+//p' ../first-ten-minutes.md)/" "$scratch/my_sarsa.py"
watched --do "goto end" -o first-fixed.svg
rm -r "$scratch"

# Each experiment in the docs is followed by its picture.
sed -n '/^## Figures/,$p' ../experiments.md | grep -E '^tdtui experiment|^!\[' | while read -r command && read -r picture; do
  name=${picture##*/}
  $command --plot "${name%)}" --force >/dev/null
done
