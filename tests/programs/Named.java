// Spins in main > mid > leaf, and prints its process ID.
public class Named {
	static volatile long sink;

	static void leaf() {
		for (int i = 0; i < 10000; i++)
			sink += i;
	}

	static void mid() {
		leaf();
		sink++;
	}

	public static void main(String[] arguments) {
		for (int i = 0; i < 4000; i++)
			mid();
		System.out.println(ProcessHandle.current().pid());
	}
}
