/* Spends its time in main > mid > leaf, once those have been compiled. */
public class Stacks {
	static long sink;

	static void leaf() {
		for (int i = 0; i < 20000; i++)
			sink = sink * 3 + i;
	}

	static void mid() {
		leaf();
		sink++;
	}

	public static void main(String[] arguments) {
		for (int i = 0; i < 15000; i++)
			mid();
	}
}
